#include "kinds/registry.h"

#include <algorithm>
#include <atomic>
#include <vector>

// Each has a function DescribeNAME in this folder. They are shown in this order.
#define TRUESTATUS_KINDS(KIND)  \
  KIND(Node)                    \
  KIND(Pod)                     \
  KIND(ReplicaSet)              \
  KIND(ReplicationController)   \
  KIND(Deployment)              \
  KIND(DaemonSet)               \
  KIND(StatefulSet)             \
  KIND(Job)                     \
  KIND(CronJob)                 \
  KIND(PodDisruptionBudget)     \
  KIND(HorizontalPodAutoscaler) \
  KIND(Service)                 \
  KIND(Endpoints)               \
  KIND(EndpointSlice)           \
  KIND(ResourceQuota)           \
  KIND(PersistentVolumeClaim)   \
  KIND(PersistentVolume)        \
  KIND(VolumeAttachment)        \
  KIND(Namespace)               \
  KIND(APIService)              \
  KIND(StorageClass)            \
  KIND(ControllerRevision)      \
  KIND(Lease)                   \
  KIND(Event)

namespace truestatus::kinds {
#define TRUESTATUS_DECLARE(NAME) model::Descriptor Describe##NAME();
TRUESTATUS_KINDS(TRUESTATUS_DECLARE)

namespace {

// It grows in place, so a span of it stays good, and reading needs no lock.
class KindRegistry {
 public:
  static KindRegistry& Get() {
    static KindRegistry& registry = *new KindRegistry;
    return registry;
  }

  std::span<const model::Descriptor> descriptors() const { return {descriptors_.data(), size_}; }
  std::span<const model::Kind> kinds() const { return {kinds_.data(), size_}; }

  bool Put(model::Descriptor descriptor) {
    const auto held = std::ranges::find(descriptors_, descriptor.kind, &model::Descriptor::kind);
    const bool relinks = held != descriptors_.end() || !descriptor.edges.empty();
    if (held != descriptors_.end()) {
      *held = std::move(descriptor);
    } else if (size_ < kMostKinds) {
      Append(std::move(descriptor));
    } else {
      return false;
    }
    if (relinks) Link();
    return true;
  }

 private:
  static constexpr size_t kMostKinds = 4096;

  KindRegistry() {
    descriptors_.reserve(kMostKinds);
    kinds_.reserve(kMostKinds);
#define TRUESTATUS_DESCRIBE(NAME) Append(Describe##NAME());
    TRUESTATUS_KINDS(TRUESTATUS_DESCRIBE)
    Link();
  }

  void Append(model::Descriptor descriptor) {
    kinds_.push_back(descriptor.kind);
    descriptors_.push_back(std::move(descriptor));
    ++size_;
  }

  void Link() {
    for (model::Descriptor& one : descriptors_) one.incoming.clear();
    for (const model::Descriptor& from : descriptors_) {
      for (const model::Edge& edge : from.edges) {
        std::ranges::find(descriptors_, edge.to, &model::Descriptor::kind)
            ->incoming.push_back({from.kind, edge});
      }
    }
  }

  std::vector<model::Descriptor> descriptors_;
  std::vector<model::Kind> kinds_;
  std::atomic<size_t> size_ = 0;
};

}  // namespace

bool Register(model::Descriptor descriptor) {
  return KindRegistry::Get().Put(std::move(descriptor));
}

}  // namespace truestatus::kinds

namespace truestatus::model {

std::span<const Descriptor> Registry() { return kinds::KindRegistry::Get().descriptors(); }
std::span<const Kind> AllKinds() { return kinds::KindRegistry::Get().kinds(); }

}  // namespace truestatus::model
