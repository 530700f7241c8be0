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
#include "model/custom.h"
#include "model/evidence.h"
#include "model/heartbeats.h"
#include "model/namespace.h"
#include "model/node.h"
#include "model/object.h"
#include "model/pod.h"
#include "model/quota.h"
#include "model/table.h"
#include "model/witness.h"

namespace truestatus::model {

// All that is known of one cluster, indexed. A pointer to an object stays good until the object is
// erased; a span, until the next change. Every list is in no order.
class Cluster {
 public:
  Cluster();

  // Adds the object, or replaces the one of that kind and name. Of Events, only warnings are kept.
  void Put(Object object);
  void Erase(const ObjectKey& key);

  const Table& table(Kind kind) const;

  const Meta* FindMeta(const ObjectKey& key) const { return table(key.kind).FindMeta(key); }
  std::optional<Object> Copy(const ObjectKey& key) const { return table(key.kind).Copy(key); }
  // The object that its controller reference names, if that very one is here.
  std::optional<ObjectKey> OwnerOf(const Meta& child) const;
  void ForEachMeta(Kind kind, const std::function<void(const Meta&)>& visit) const {
    table(kind).ForEachMeta(visit);
  }
  size_t Count(Kind kind) const { return table(kind).size(); }

  template <typename T>
  const T* Find(const Symbol& ns, const Symbol& name) const {
    return Of<T>().Find(ns, name);
  }
  // Null too if `key` is of another kind.
  template <typename T>
  const T* Find(const ObjectKey& key) const {
    return key.kind == T::kKind ? Find<T>(key.ns, key.name) : nullptr;
  }
  template <typename T>
  std::vector<const T*> All() const {
    return Of<T>().All();
  }
  template <typename T>
  std::span<const T* const> In(const Symbol& ns) const {
    return Of<T>().In(ns);
  }
  // Those in `owner`'s namespace whose controller reference has its UID.
  template <typename T>
  std::span<const T* const> OwnedBy(const Meta& owner) const {
    return Of<T>().OwnedBy(owner);
  }
  // Those whose named() is that object.
  template <typename T>
  std::span<const T* const> Naming(const Symbol& ns, const Symbol& name) const {
    return Of<T>().Naming(ns, name);
  }
  // T must have an edge that selects.
  template <typename T>
  std::vector<const T*> Selecting(const Pod& pod) const {
    return Of<T>().Selecting(pod.meta);
  }
  template <typename T>
  std::vector<const T*> WithNoSelector(const Symbol& ns) const {
    return Of<T>().WithNoSelector(ns);
  }

  // `key` must be of a custom kind.
  const CustomResource* FindCustom(const ObjectKey& key) const {
    return static_cast<const TableOf<CustomResource>&>(table(key.kind)).Find(key.ns, key.name);
  }
  // Those of that kind whose controller reference names it, in any namespace if it is in none.
  std::vector<ObjectKey> Owned(Kind kind, const Meta& owner) const;

  const Node* FindNode(const Symbol& name) const { return Find<Node>({}, name); }
  std::span<const Pod* const> PodsOn(const Symbol& node) const { return Naming<Pod>({}, node); }
  std::vector<const Pod*> PodsMatching(const Symbol& ns, const Selector& selector) const {
    return Of<Pod>().Matching(ns, selector);
  }
  std::span<const Event* const> WarningsAbout(const Meta& object) const {
    return Naming<Event>({}, object.uid);
  }

  // The newest past event in anything that was ever Put.
  Stamp newest_event() const { return newest_event_; }
  // The newest renewal of any Lease that was ever Put.
  Stamp newest_renewal() const { return newest_renewal_; }
  // The newest time that an API server put on anything that was ever Put. No node's clock has a
  // say.
  Stamp newest_server_stamp() const { return newest_server_stamp_; }

  Coverage coverage;
  Heartbeats heartbeats;
  // "v1.34.3"; empty if it is not known.
  std::string server_version;
  // It is a capture that names no release. Those kept no node's cordon and no CronJob's zone.
  bool early_capture = false;
  // Static pods as their kubelet's /pods lists them, by the key of their mirror.
  std::unordered_map<ObjectKey, Pod> static_pods;
  // Pods that a kubelet lists as the API server's, and that the API server lacks.
  std::unordered_map<ObjectKey, Pod> phantom_pods;
  std::unordered_map<ObjectKey, PodWitness> witnesses;
  std::vector<StaleCache> stale_caches;

 private:
  template <typename T>
  const TableOf<T>& Of() const {
    return static_cast<const TableOf<T>&>(table(T::kKind));
  }
  Table* FindTable(Kind kind) const;

  std::vector<std::pair<Kind, std::unique_ptr<Table>>> tables_;
  Stamp newest_event_;
  Stamp newest_renewal_;
  Stamp newest_server_stamp_;
};

// The 34 in "v1.34.3".
std::optional<int> MinorVersion(std::string_view version);

}  // namespace truestatus::model
