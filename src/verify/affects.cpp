#include "verify/affects.h"

#include <algorithm>

#include "model/descriptor.h"
#include "verify/chain.h"

namespace truestatus::verify {
namespace {

// Nothing above a pod reads more of its status than Ready and whether it has ended.
bool MisleadsOthers(const Finding& finding) {
  return std::ranges::any_of(finding.fields, [](const Field& field) {
    return field.path == "status.conditions[Ready].status" || field.path == "status.phase" ||
           field.path.starts_with("status.containerStatuses");
  });
}

// The custom owners above the object, nearest first. The last may be known only by its reference.
std::vector<ObjectRef> CustomOwners(const model::Cluster& cluster, const model::ObjectKey& object) {
  constexpr int kMostOwners = 8;
  std::vector<ObjectRef> owners;
  const model::Meta* meta = cluster.FindMeta(object);
  for (int height = 0; meta != nullptr && meta->owner && height < kMostOwners; ++height) {
    const model::Reference& owner = meta->owner;
    std::optional<model::Kind> kind = owner.any_kind();
    if (!kind) kind = model::AddCustomKind({owner.kind.str(), owner.api_version.str()});
    if (!kind) break;
    const model::ObjectKey key{*kind, (*kind)->namespaced ? meta->ns : model::Symbol(), owner.name};
    if (key.kind->custom) owners.push_back({key, owner.uid});
    meta = cluster.FindMeta(key);
  }
  return owners;
}

}  // namespace

std::vector<Affected> FindAffected(const Finding& finding, const Context& context) {
  const model::Cluster& cluster = context.cluster;
  const model::ObjectKey& wrong = finding.object.key;
  std::vector<Affected> affected;
  if (wrong.kind == model::Pod::kKind && !MisleadsOthers(finding)) return affected;
  for (const model::ObjectKey& above : ObjectsAbove(cluster, wrong)) {
    std::string effect = model::DescriptorOf(above.kind).effect(above, wrong, cluster);
    if (!effect.empty())
      affected.push_back({{above, cluster.FindMeta(above)->uid}, std::move(effect)});
  }
  for (const ObjectRef& owner : CustomOwners(cluster, UnitOf(cluster, wrong))) {
    const auto named = [&](const Affected& one) { return one.object.key == owner.key; };
    if (owner.key != wrong && std::ranges::none_of(affected, named))
      affected.push_back({owner, "owns it"});
  }
  return affected;
}

}  // namespace truestatus::verify
