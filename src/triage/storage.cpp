#include <fmt/core.h>

#include <algorithm>

#include "explain/warnings.h"
#include "kinds/volume/storage_class.h"
#include "model/volume.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

using Claim = model::PersistentVolumeClaim;
using model::VolumeAttachment;

}  // namespace

// The pods that have not ended and name a claim, or the attachments of a volume.
const Keys& Tracer::UsersOf(const Key& claim_or_volume) {
  if (!users_) {
    users_.emplace();
    for (const model::Pod* pod : cluster_.All<model::Pod>()) {
      if (pod->terminal()) continue;
      for (const model::Symbol& claim : pod->claims)
        (*users_)[{Claim::kKind, pod->meta.ns, claim}].push_back(model::KeyOf(*pod));
    }
    for (const auto* one : cluster_.All<VolumeAttachment>())
      (*users_)[{model::PersistentVolume::kKind, {}, one->volume}].push_back(model::KeyOf(*one));
  }
  return (*users_)[claim_or_volume];
}

Trail Tracer::OfClaimsOf(const model::Pod& pod) {
  Trail trail;
  if (pod.phase != model::Phase::kPending || pod.claims.empty() || !Has(Claim::kKind, pod.meta.ns))
    return trail;
  const std::string_view verdict =
      model::FindCondition(pod.other_conditions, "PodScheduled").message.view();
  for (const model::Symbol& name : pod.claims) {
    const Key key{Claim::kKind, pod.meta.ns, name};
    const Claim* claim = cluster_.Find<Claim>(key.ns, name);
    if (claim == nullptr) {
      if (IsKnownToBeYoung(pod.meta.created) ||
          verdict.find('"' + name.str() + "\" not found") == std::string::npos)
        continue;
      trail.Add(Blame(IdOf(key), {.code = "no-claim",
                                  .object = key,
                                  .summary = "it does not exist",
                                  .since = pod.meta.created,
                                  .advice = "Create it, or name another in the pod template."}));
    } else if (pod.node.empty()) {
      trail.Add(Follow(key));
    } else if (!claim->volume.empty() && Has(VolumeAttachment::kKind, {})) {
      const Key volume{model::PersistentVolume::kKind, {}, claim->volume};
      const Keys& attachments = UsersOf(volume);
      const auto is_in_place = [&](const Key& one) {
        const auto* attachment = cluster_.Find<VolumeAttachment>({}, one.name);
        return attachment->node == pod.node && attachment->attached == model::Truth::kTrue;
      };
      if (std::ranges::any_of(attachments, is_in_place)) continue;
      for (const Key& one : attachments) {
        Trail below = Follow(one);
        if (below.causes.empty())
          below = OfAilingNode(cluster_.Find<VolumeAttachment>({}, one.name)->node);
        for (auto& [cause, way] : below.causes) way.insert(way.begin(), {key, volume});
        trail.causes.merge(below.causes);
      }
    }
  }
  return trail;
}

Trail Tracer::OfClaim(const Key& key) {
  const Claim& claim = *cluster_.Find<Claim>(key.ns, key.name);
  if (claim.phase == "Bound") return {};
  Has(kinds::StorageClass::kKind, {});
  Cause cause{.code = "unbound",
              .object = key,
              .summary = "it has no volume",
              .detail = explain::LatestWarning(
                  cluster_, claim.meta, {"ProvisioningFailed", "FailedBinding", "VolumeMismatch"}),
              .since = claim.meta.created,
              .advice = claim.storage_class.empty()
                            ? "It names no class: make a volume that fits it, or a default class."
                            : fmt::format("Look at the provisioner of storageclass/{}.",
                                          claim.storage_class.view()),
              .kubectl = Kubectl("describe", key)};
  std::string identity = IdOf(key);
  const auto* its_class = cluster_.Find<kinds::StorageClass>({}, claim.storage_class);
  if (its_class != nullptr && claim.phase != "Lost") {
    // Until a pod has found a node, it is the pod that the claim waits for.
    if (its_class->waits_for_consumer && cause.detail.empty()) return {};
    if (cause.detail.empty()) identity = its_class->meta.name.str();
    cause.summary =
        fmt::format("storageclass/{} has provided no volume", claim.storage_class.view());
  } else if (const explain::Standing standing = explain::StandingOf(builder_, key);
             standing.code == "missing-class") {
    identity = claim.storage_class.str();
    cause.code = standing.code;
    cause.summary = standing.summary;
    cause.detail = standing.detail;
    cause.advice = "Create that class, or make the claim anew: its class cannot be changed.";
    cause.kubectl.clear();
  } else if (standing.code == "lost") {
    cause.code = standing.code;
    cause.summary = standing.summary;
    cause.since = {};
    cause.advice = "Restore the volume, or make the claim anew, without its data.";
  } else if (standing.state == explain::State::kUnknown) {
    return {.unknown = true};
  }
  const bool routine = cause.code == "unbound" && cause.detail.empty();
  Trail trail{.young = routine ? IsYoung(cause.since, routine) : IsKnownToBeYoung(cause.since),
              .glance = "is " + claim.phase.str(),
              .impact = Impact::kDegraded};
  if (!trail.young) trail.Add(Blame(identity, std::move(cause)));
  return trail;
}

Trail Tracer::OfAttachment(const Key& key) {
  const VolumeAttachment& attachment = *cluster_.Find<VolumeAttachment>({}, key.name);
  const Key node{model::Node::kKind, {}, attachment.node};
  if (Has(node.kind, {}) && cluster_.FindMeta(node) == nullptr) {
    false_statuses_.erase(key);  // It would say the same.
    return Blame(IdOf(node),
                 {.code = "node-gone",
                  .object = node,
                  .summary = "it is gone, but a volume is still attached to it",
                  .detail = attachment.error.str(),
                  .advice = "Make sure that the machine is off, then look in the log of the CSI "
                            "attacher. To remove the attachment's finalizer would skip the detach.",
                  .kubectl = Kubectl("describe", key)});
  }
  if (attachment.error.empty()) return {};
  if (IsYoung(attachment.meta.created)) return {.young = true};
  return Blame(IdOf(key), {.code = "unattached",
                           .object = key,
                           .summary = fmt::format("its driver fails on volume {} at {}",
                                                  attachment.volume.view(), node.str()),
                           .detail = attachment.error.str(),
                           .advice = "Look in the log of the CSI attacher."});
}

}  // namespace truestatus::triage
