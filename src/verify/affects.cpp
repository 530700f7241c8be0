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
  return affected;
}

}  // namespace truestatus::verify
