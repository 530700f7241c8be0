#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"
#include "explain/warnings.h"
#include "kinds/describe.h"
#include "kinds/volume/storage_class.h"
#include "kinds/volume/volume.h"

namespace truestatus::kinds {
namespace {

// A volume made by hand binds whether its class exists or not. The binder looks every 15 s.
constexpr Seconds kClassPatience{20};

Standing WithoutClass(const model::PersistentVolumeClaim& claim, const status::Facts& facts) {
  std::vector<std::string> names;
  for (const auto* one : facts.cluster.All<StorageClass>()) names.push_back(one->meta.name.str());
  std::ranges::sort(names);
  const bool young = claim.meta.created.After(kClassPatience) > facts.now;
  return {young ? State::kWaiting : State::kFailed, "missing-class",
          "there is no storageclass " + claim.storage_class.str(),
          names.empty() ? "" : "the cluster has " + NameSome(names, 5)};
}

std::unordered_set<model::ObjectKey> ClaimsInUse(const model::Cluster& cluster,
                                                 const status::Facts& /*facts*/) {
  std::unordered_set<model::ObjectKey> claims;
  for (const model::Pod* pod : cluster.All<model::Pod>()) {
    if (!pod->active()) continue;
    for (const model::Symbol& name : pod->claims)
      claims.insert({model::PersistentVolumeClaim::kKind, pod->meta.ns, name});
  }
  return claims;
}

}  // namespace

std::string WhyUnbound(const model::PersistentVolumeClaim& claim, const model::Cluster& cluster) {
  return explain::LatestWarning(cluster, claim.meta,
                                {"ProvisioningFailed", "FailedBinding", "VolumeMismatch"});
}

Standing StandingOfClaim(TreeBuilder& builder, const model::PersistentVolumeClaim& claim) {
  const status::Facts& facts = builder.facts();
  if (claim.phase == "Bound") {
    return {.code = "bound", .summary = "bound to " + claim.volume.str(), .verified = false};
  }
  if (claim.phase == "Lost") return {State::kFailed, "lost", "it has lost its volume"};
  const std::string warning = WhyUnbound(claim, facts.cluster);
  Standing pending{State::kWaiting, "unbound", "it has no volume", warning};
  if (claim.storage_class.empty() || !claim.volume.empty()) return pending;

  const auto* its_class = facts.cluster.Find<StorageClass>({}, claim.storage_class);
  const bool missing = facts.ListsAll(StorageClass::kKind, {})
                           ? its_class == nullptr
                           : warning.starts_with("storageclass") && warning.ends_with("not found");
  if (missing) return WithoutClass(claim, facts);
  if (Derived<ClaimsInUse>(facts.cluster, facts).contains(model::KeyOf(claim)) ||
      (its_class != nullptr && !its_class->waits_for_consumer)) {
    return pending;
  }
  if (its_class != nullptr) {
    return {.code = "no-consumer",
            .summary = "it is bound only once a pod uses it",
            .verified = facts.ListsAll(model::Pod::kKind, claim.meta.ns)};
  }
  if (!warning.empty()) return pending;
  return {
      .state = State::kUnknown,
      .code = "unbound",
      .summary = fmt::format("it has no volume, and storageclass/{} was not read to see whether "
                             "it waits for a pod",
                             claim.storage_class.view()),
      .verified = false,
      .patience = builder.grace()};
}

Standing StandingOfVolume(TreeBuilder& /*builder*/, const model::PersistentVolume& volume) {
  const bool pending = volume.phase.empty() || volume.phase == "Pending";
  return {.state = volume.phase == "Failed" ? State::kFailed
                   : pending                ? State::kWaiting
                                            : State::kDone,
          .code = "phase",
          .summary = "it is " + (pending ? "Pending" : volume.phase.str()),
          .verified = false};
}

Standing StandingOfAttachment(TreeBuilder& /*builder*/, const model::VolumeAttachment& attachment) {
  if (attachment.attached == model::Truth::kTrue) {
    return {State::kDone, "attached", "attached to " + attachment.node.str(), "", false};
  }
  return {State::kWaiting, "unattached", "it is not attached", attachment.error.str(), false};
}

}  // namespace truestatus::kinds
