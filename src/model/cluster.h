#pragma once

#include <cstddef>
#include <functional>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "model/coverage.h"
#include "model/heartbeats.h"
#include "model/object.h"
#include "model/witness.h"

namespace truestatus::model {

// All that is known of one cluster, indexed. A pointer to an object stays good until the object is
// erased; a span, until the next change. Every list is in no order.
class Cluster {
 public:
  Cluster();
  Cluster(Cluster&&) noexcept;
  Cluster& operator=(Cluster&&) noexcept;
  ~Cluster();

  // Adds the object, or replaces the one of that kind and name. Of Events, only warnings are kept.
  void Put(Object object);
  void Erase(const ObjectKey& key);

  template <typename T>
  const T* Find(const Symbol& ns, const Symbol& name) const {
    return static_cast<const T*>(FindAny(T::kKind, ns, name));
  }
  const Node* FindNode(const Symbol& name) const { return Find<Node>({}, name); }
  const Meta* FindMeta(const ObjectKey& key) const;
  std::optional<Object> Copy(const ObjectKey& key) const;
  // The object that its controller reference names, if that very one is here.
  std::optional<ObjectKey> OwnerOf(const Meta& child) const;

  template <typename T>
  std::vector<const T*> All() const {
    std::vector<const T*> all;
    all.reserve(Count(T::kKind));
    ForEachAny(T::kKind, [&](const void* object) { all.push_back(static_cast<const T*>(object)); });
    return all;
  }
  void ForEachMeta(Kind kind, const std::function<void(const Meta&)>& visit) const;
  size_t Count(Kind kind) const;

  // The objects in `owner`'s namespace whose controller reference has its UID.
  std::span<const Pod* const> PodsOwnedBy(const Meta& owner) const;
  std::span<const ReplicaSet* const> ReplicaSetsOwnedBy(const Meta& owner) const;
  std::span<const ControllerRevision* const> RevisionsOwnedBy(const Meta& owner) const;

  std::span<const Pod* const> PodsOn(const Symbol& node) const;
  std::span<const Pod* const> PodsIn(const Symbol& ns) const;
  std::vector<const Pod*> PodsMatching(const Symbol& ns, const Selector& selector) const;
  std::vector<const Service*> ServicesSelecting(const Pod& pod) const;
  std::vector<const PodDisruptionBudget*> BudgetsSelecting(const Pod& pod) const;
  std::span<const Service* const> SelectorlessServicesIn(const Symbol& ns) const;
  std::span<const EndpointSlice* const> SlicesOf(const Symbol& ns, const Symbol& service) const;
  std::span<const HorizontalPodAutoscaler* const> AutoscalersOf(const Meta& target) const;
  std::span<const ResourceQuota* const> QuotasIn(const Symbol& ns) const;
  std::span<const Event* const> WarningsAbout(const Meta& object) const;

  // The newest past event in anything that was ever Put.
  Stamp newest_event() const;
  // The newest renewal of any Lease that was ever Put.
  Stamp newest_renewal() const;
  // The newest time that an API server put on anything that was ever Put. No node's clock has a
  // say.
  Stamp newest_server_stamp() const;

  Coverage coverage;
  Heartbeats heartbeats;
  // "v1.34.3"; empty if it is not known.
  std::string server_version;
  // Static pods as their kubelet's /pods lists them, by the key of their mirror.
  std::unordered_map<ObjectKey, Pod> static_pods;
  // Pods that a kubelet lists as the API server's, and that the API server lacks.
  std::unordered_map<ObjectKey, Pod> phantom_pods;
  std::unordered_map<ObjectKey, PodWitness> witnesses;
  std::vector<StaleCache> stale_caches;

 private:
  struct Contents;

  const void* FindAny(Kind kind, const Symbol& ns, const Symbol& name) const;
  void ForEachAny(Kind kind, const std::function<void(const void*)>& visit) const;

  std::unique_ptr<Contents> contents_;
};

// The 34 in "v1.34.3".
std::optional<int> MinorVersion(std::string_view version);

}  // namespace truestatus::model
