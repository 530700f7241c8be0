#include "model/cluster.h"

#include <algorithm>

#include "base/text.h"
#include "model/descriptor.h"

namespace truestatus::model {

Cluster::Cluster() {
  for (const Descriptor& one : Registry()) {
    if (!one.kind->custom) tables_.emplace_back(one.kind, one.new_table());
  }
  for (const Descriptor& one : Registry()) {
    for (const Edge& edge : one.edges) {
      if (edge.relation != Relation::kSelects) continue;
      FindTable(one.kind)->indexes_selectors = FindTable(edge.to)->indexes_labels = true;
    }
  }
}

void Cluster::Put(Object object) {
  const Kind kind = KindOf(object);
  if (kind->custom) {
    // An operator may put any time in one, so it says nothing of how late it is.
    if (FindTable(kind) == nullptr) tables_.emplace_back(kind, DescriptorOf(kind).new_table());
    return FindTable(kind)->Put(std::move(object));
  }
  const Meta& meta = MetaOf(object);
  newest_event_ = std::max(newest_event_, meta.touched);
  newest_server_stamp_ = std::max({newest_server_stamp_, meta.created, meta.spec_written});
  if (const auto* lease = object.As<Lease>()) {
    newest_renewal_ = std::max(newest_renewal_, lease->renewed);
  }
  if (const auto* event = object.As<Event>(); event != nullptr && !event->warning) return;
  FindTable(kind)->Put(std::move(object));
}

void Cluster::Erase(const ObjectKey& key) {
  if (key.kind == Lease::kKind) heartbeats.Forget(key);
  if (Table* table = FindTable(key.kind)) table->Erase(key);
}

const Table& Cluster::table(Kind kind) const {
  static const TableOf<CustomResource> kEmpty;
  const Table* table = FindTable(kind);
  return table != nullptr ? *table : kEmpty;
}

Table* Cluster::FindTable(Kind kind) const {
  for (const auto& [held, table] : tables_) {
    if (held == kind) return table.get();
  }
  return nullptr;
}

std::optional<ObjectKey> Cluster::OwnerOf(const Meta& child) const {
  const std::optional<Kind> kind = child.owner.any_kind();
  if (!kind) return std::nullopt;
  const bool above_namespaces = (*kind)->custom && !(*kind)->namespaced;
  const ObjectKey key{*kind, above_namespaces ? Symbol() : child.ns, child.owner.name};
  const Meta* owner = FindMeta(key);
  return owner != nullptr && owner->uid == child.owner.uid ? std::optional(key) : std::nullopt;
}

std::vector<ObjectKey> Cluster::Owned(Kind kind, const Meta& owner) const {
  std::vector<ObjectKey> owned;
  if (owner.uid.empty()) return owned;
  const Table& children = table(kind);
  const bool anywhere = owner.ns.empty() && kind->namespaced;
  for (const Symbol& ns : anywhere ? children.Namespaces() : std::vector{owner.ns}) {
    for (const Meta* meta : children.MetasOwnedBy({.ns = ns, .uid = owner.uid}))
      owned.push_back({kind, meta->ns, meta->name});
  }
  return owned;
}

std::optional<int> MinorVersion(std::string_view version) {
  if (version.starts_with('v')) version.remove_prefix(1);
  if (!version.starts_with("1.")) return std::nullopt;
  version.remove_prefix(2);
  return ParseInteger(version.substr(0, version.find_first_not_of("0123456789")));
}

}  // namespace truestatus::model
