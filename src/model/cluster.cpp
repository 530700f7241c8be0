#include "model/cluster.h"

#include <numeric>
#include <tuple>
#include <type_traits>

#include "base/text.h"
#include "model/index.h"

namespace truestatus::model {
namespace {

struct NameId {
  uint64_t operator()(const auto& object) const { return PairId(object.meta.ns, object.meta.name); }
};

template <typename T>
using Objects = Store<T, NameId>;

template <typename Variant>
struct StoresFor;
template <typename... Types>
struct StoresFor<std::variant<Types...>> {
  using Tuple = std::tuple<Objects<Types>...>;
};

constexpr std::string_view kServiceNameLabel = "kubernetes.io/service-name";

uint64_t OwnerId(const Meta& child) { return PairId(child.ns, child.owner.uid); }

// Whether replacing one with the other leaves the indexes as they are. Most pod events do.
bool FiledAlike(const Pod& one, const Pod& other) {
  return one.node == other.node && one.meta.labels == other.meta.labels &&
         one.meta.owner.uid == other.meta.owner.uid;
}

template <typename T>
bool FiledAlike(const T& /*one*/, const T& /*other*/) {
  return false;
}

}  // namespace

struct Cluster::Contents {
  StoresFor<Object>::Tuple stores;
  Index<Pod> pods_by_owner, pods_by_node, pods_by_namespace, pods_by_label;
  Index<ReplicaSet> replica_sets_by_owner;
  Index<ControllerRevision> revisions_by_owner;
  Index<EndpointSlice> slices_by_service;
  Index<HorizontalPodAutoscaler> autoscalers_by_target;
  Index<ResourceQuota> quotas_by_namespace;
  Index<Event> warnings_by_uid;
  Index<Service> selectorless_by_namespace;
  SelectorIndex<Service> services;
  SelectorIndex<PodDisruptionBudget> budgets;
  Stamp newest_event;
  Stamp newest_renewal;
  Stamp newest_server_stamp;

  template <typename Visit>
  void WithStore(Kind kind, Visit visit) {
    const auto try_one = [&]<typename T>(Objects<T>& store) {
      if (T::kKind == kind) visit(store);
    };
    std::apply([&](auto&... store) { (try_one(store), ...); }, stores);
  }

  // Adds the object to its indexes, or takes it out of them.
  template <typename T>
  void File(const T& object, bool add) {
    const Meta& meta = object.meta;
    [[maybe_unused]] const auto file = [&](auto& index, auto... id) {
      add ? index.Add(id..., object) : index.Remove(id..., object);
    };
    if constexpr (std::is_same_v<T, Pod>) {
      if (meta.owner) file(pods_by_owner, OwnerId(meta));
      if (!object.node.empty()) file(pods_by_node, object.node.id());
      file(pods_by_namespace, meta.ns.id());
      for (const Label& label : meta.labels) {
        if (WorthIndexing(label.first)) file(pods_by_label, LabelId(meta.ns, label));
      }
    } else if constexpr (std::is_same_v<T, ReplicaSet>) {
      if (meta.owner) file(replica_sets_by_owner, OwnerId(meta));
    } else if constexpr (std::is_same_v<T, ControllerRevision>) {
      if (meta.owner) file(revisions_by_owner, OwnerId(meta));
    } else if constexpr (std::is_same_v<T, EndpointSlice>) {
      file(slices_by_service, LabelId(meta.ns, {kServiceNameLabel, object.service_name()}));
    } else if constexpr (std::is_same_v<T, HorizontalPodAutoscaler>) {
      file(autoscalers_by_target, PairId(meta.ns, object.target.name));
    } else if constexpr (std::is_same_v<T, ResourceQuota>) {
      file(quotas_by_namespace, meta.ns.id());
    } else if constexpr (std::is_same_v<T, Event>) {
      if (!object.about_uid.empty()) file(warnings_by_uid, object.about_uid.id());
    } else if constexpr (std::is_same_v<T, Service>) {
      file(services);
      if (object.selector.absent) file(selectorless_by_namespace, meta.ns.id());
    } else if constexpr (std::is_same_v<T, PodDisruptionBudget>) {
      file(budgets);
    }
  }

  // Pods that started together say the same of their containers, and one copy serves them all.
  void ShareStatuses(Pod& pod) const {
    constexpr size_t kMostTried = 4;
    const std::span<const Pod* const> siblings = pods_by_owner[OwnerId(pod.meta)];
    for (const Pod* sibling : siblings.last(std::min(siblings.size(), kMostTried))) {
      if (!std::ranges::equal(sibling->containers, std::as_const(pod.containers))) continue;
      pod.containers = sibling->containers;
      return;
    }
  }

  template <typename T>
  void Put(T& object) {
    if constexpr (std::is_same_v<T, Pod>) ShareStatuses(object);
    auto& store = std::get<Objects<T>>(stores);
    T* const stored = store.Find(NameId()(object));
    if (stored == nullptr) return File(store.Add(std::move(object)), true);
    const bool refile = !FiledAlike(*stored, object);
    if (refile) File(*stored, false);
    *stored = std::move(object);
    if (refile) File(*stored, true);
  }
};

Cluster::Cluster() : contents_(std::make_unique<Contents>()) {}
Cluster::Cluster(Cluster&&) noexcept = default;
Cluster& Cluster::operator=(Cluster&&) noexcept = default;
Cluster::~Cluster() = default;

void Cluster::Put(Object object) {
  const Meta& meta = MetaOf(object);
  contents_->newest_event = std::max(contents_->newest_event, meta.touched);
  contents_->newest_server_stamp =
      std::max({contents_->newest_server_stamp, meta.created, meta.spec_written});
  if (const auto* lease = std::get_if<Lease>(&object)) {
    contents_->newest_renewal = std::max(contents_->newest_renewal, lease->renewed);
  }
  if (const auto* event = std::get_if<Event>(&object); event != nullptr && !event->warning) return;
  std::visit([&](auto& typed) { contents_->Put(typed); }, object);
}

void Cluster::Erase(const ObjectKey& key) {
  if (key.kind == Kind::kLease) heartbeats.Forget(key);
  contents_->WithStore(key.kind, [&](auto& store) {
    const uint64_t id = PairId(key.ns, key.name);
    const auto* const found = store.Find(id);
    if (found == nullptr) return;
    contents_->File(*found, false);
    store.Erase(id);
  });
}

const void* Cluster::FindAny(Kind kind, const Symbol& ns, const Symbol& name) const {
  const void* object = nullptr;
  contents_->WithStore(kind, [&](const auto& store) { object = store.Find(PairId(ns, name)); });
  return object;
}

const Meta* Cluster::FindMeta(const ObjectKey& key) const {
  const Meta* meta = nullptr;
  contents_->WithStore(key.kind, [&]<typename T>(const Objects<T>& /*store*/) {
    if (const T* object = Find<T>(key.ns, key.name)) meta = &object->meta;
  });
  return meta;
}

std::optional<Object> Cluster::Copy(const ObjectKey& key) const {
  std::optional<Object> copy;
  contents_->WithStore(key.kind, [&]<typename T>(const Objects<T>& /*store*/) {
    if (const T* object = Find<T>(key.ns, key.name)) copy.emplace(std::in_place_type<T>, *object);
  });
  return copy;
}

std::optional<ObjectKey> Cluster::OwnerOf(const Meta& child) const {
  const std::optional<Kind> kind = child.owner.known_kind();
  if (!kind) return std::nullopt;
  const ObjectKey key{*kind, child.ns, child.owner.name};
  const Meta* owner = FindMeta(key);
  return owner != nullptr && owner->uid == child.owner.uid ? std::optional(key) : std::nullopt;
}

void Cluster::ForEachAny(Kind kind, const std::function<void(const void*)>& visit) const {
  contents_->WithStore(
      kind, [&](const auto& store) { store.ForEach([&](const auto& object) { visit(&object); }); });
}

void Cluster::ForEachMeta(Kind kind, const std::function<void(const Meta&)>& visit) const {
  contents_->WithStore(kind, [&](const auto& store) {
    store.ForEach([&](const auto& object) { visit(object.meta); });
  });
}

size_t Cluster::Count(Kind kind) const {
  size_t count = 0;
  contents_->WithStore(kind, [&](const auto& store) { count = store.size(); });
  return count;
}

std::span<const Pod* const> Cluster::PodsOwnedBy(const Meta& owner) const {
  return contents_->pods_by_owner[PairId(owner.ns, owner.uid)];
}

std::span<const ReplicaSet* const> Cluster::ReplicaSetsOwnedBy(const Meta& owner) const {
  return contents_->replica_sets_by_owner[PairId(owner.ns, owner.uid)];
}

std::span<const ControllerRevision* const> Cluster::RevisionsOwnedBy(const Meta& owner) const {
  return contents_->revisions_by_owner[PairId(owner.ns, owner.uid)];
}

std::span<const Pod* const> Cluster::PodsOn(const Symbol& node) const {
  return contents_->pods_by_node[node.id()];
}

std::span<const Pod* const> Cluster::PodsIn(const Symbol& ns) const {
  return contents_->pods_by_namespace[ns.id()];
}

std::vector<const Pod*> Cluster::PodsMatching(const Symbol& ns, const Selector& selector) const {
  std::vector<const Pod*> matching;
  if (selector.absent) return matching;
  const auto search = [&](std::span<const Pod* const> candidates) {
    for (const Pod* pod : candidates) {
      if (pod->meta.ns == ns && selector.Matches(pod->meta.labels)) matching.push_back(pod);
    }
  };
  const Index<Pod>& by_label = contents_->pods_by_label;
  const auto crowd = [&](const std::vector<uint64_t>& ids) {
    return std::transform_reduce(ids.begin(), ids.end(), size_t{0}, std::plus(),
                                 [&](uint64_t id) { return by_label[id].size(); });
  };
  if (const auto needed = NeededLabels(ns, selector); !needed.empty()) {
    for (const uint64_t id : *std::ranges::min_element(needed, {}, crowd)) search(by_label[id]);
  } else {
    search(PodsIn(ns));
  }
  return matching;
}

std::vector<const Service*> Cluster::ServicesSelecting(const Pod& pod) const {
  return contents_->services.Selecting(pod.meta.ns, pod.meta.labels);
}

std::vector<const PodDisruptionBudget*> Cluster::BudgetsSelecting(const Pod& pod) const {
  return contents_->budgets.Selecting(pod.meta.ns, pod.meta.labels);
}

std::span<const Service* const> Cluster::SelectorlessServicesIn(const Symbol& ns) const {
  return contents_->selectorless_by_namespace[ns.id()];
}

std::span<const EndpointSlice* const> Cluster::SlicesOf(const Symbol& ns,
                                                        const Symbol& service) const {
  return contents_->slices_by_service[LabelId(ns, {kServiceNameLabel, service.view()})];
}

std::span<const HorizontalPodAutoscaler* const> Cluster::AutoscalersOf(const Meta& target) const {
  return contents_->autoscalers_by_target[PairId(target.ns, target.name)];
}

std::span<const ResourceQuota* const> Cluster::QuotasIn(const Symbol& ns) const {
  return contents_->quotas_by_namespace[ns.id()];
}

std::span<const Event* const> Cluster::WarningsAbout(const Meta& object) const {
  return contents_->warnings_by_uid[object.uid.id()];
}

Stamp Cluster::newest_event() const { return contents_->newest_event; }

Stamp Cluster::newest_renewal() const { return contents_->newest_renewal; }

Stamp Cluster::newest_server_stamp() const { return contents_->newest_server_stamp; }

std::optional<int> MinorVersion(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  if (!version.starts_with("1.")) return std::nullopt;
  version.remove_prefix(2);
  return ParseInteger(version.substr(0, version.find_first_not_of("0123456789")));
}

}  // namespace truestatus::model
