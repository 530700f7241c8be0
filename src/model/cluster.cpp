#include "model/cluster.h"

#include <algorithm>

#include "base/text.h"
#include "model/descriptor.h"

namespace truestatus::model {

Cluster::Cluster() {
  for (const Descriptor& one : Registry()) tables_.emplace_back(one.kind, one.new_table());
  for (const Descriptor& one : Registry()) {
    for (const Edge& edge : one.edges) {
      if (edge.relation != Relation::kSelects) continue;
      TableFor(one.kind).indexes_selectors = TableFor(edge.to).indexes_labels = true;
    }
  }
}

void Cluster::Put(Object object) {
  const Meta& meta = MetaOf(object);
  newest_event_ = std::max(newest_event_, meta.touched);
  newest_server_stamp_ = std::max({newest_server_stamp_, meta.created, meta.spec_written});
  if (const auto* lease = object.As<Lease>()) {
    newest_renewal_ = std::max(newest_renewal_, lease->renewed);
  }
  if (const auto* event = object.As<Event>(); event != nullptr && !event->warning) return;
  Table& its_kind = TableFor(KindOf(object));
  its_kind.Put(std::move(object));
}

void Cluster::Erase(const ObjectKey& key) {
  if (key.kind == Lease::kKind) heartbeats.Forget(key);
  TableFor(key.kind).Erase(key);
}

const Table& Cluster::table(Kind kind) const { return TableFor(kind); }

Table& Cluster::TableFor(Kind kind) const {
  for (const auto& [held, table] : tables_) {
    if (held == kind) return *table;
  }
  // A key with no kind is looked up as one that is not there.
  static TableOf<Lease> none;
  return none;
}

std::optional<ObjectKey> Cluster::OwnerOf(const Meta& child) const {
  const std::optional<Kind> kind = child.owner.known_kind();
  if (!kind) return std::nullopt;
  const ObjectKey key{*kind, child.ns, child.owner.name};
  const Meta* owner = FindMeta(key);
  return owner != nullptr && owner->uid == child.owner.uid ? std::optional(key) : std::nullopt;
}

std::optional<int> MinorVersion(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  if (!version.starts_with("1.")) return std::nullopt;
  version.remove_prefix(2);
  return ParseInteger(version.substr(0, version.find_first_not_of("0123456789")));
}

}  // namespace truestatus::model
