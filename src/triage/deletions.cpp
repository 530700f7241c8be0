#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "kinds/api_service.h"
#include "model/volume.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

struct KnownFinalizer {
  std::string_view prefix;
  std::string_view owner;
  std::string_view skipped;  // By removing it.
};

constexpr std::string_view kClaimProtection = "kubernetes.io/pvc-protection";
constexpr std::string_view kVolumeProtection = "kubernetes.io/pv-protection";
constexpr std::string_view kForeground = "foregroundDeletion";
constexpr std::string_view kManager = "the controller manager";

constexpr std::array<KnownFinalizer, 9> kKnownFinalizers{{
    {kClaimProtection, kManager, "the wait until no pod uses the volume"},
    {kVolumeProtection, kManager, "the wait until no claim is bound to it"},
    {kForeground, kManager, "the wait until its dependents are gone"},
    {"orphan", kManager, "the release of its dependents, which are then deleted"},
    {"batch.kubernetes.io/job-tracking", kManager, "counting the pod in its Job"},
    {"service.kubernetes.io/load-balancer-cleanup", "the cloud's controller",
     "the deletion of the load balancer"},
    {"external-attacher/", "the CSI attacher", "the detach of the volume"},
    {"external-provisioner.volume.kubernetes.io/", "the CSI provisioner",
     "the deletion of the disk"},
    {"customresourcecleanup.apiextensions.k8s.io", "the API server",
     "the deletion of its objects, which stay in etcd"},
}};

// "Some resources are remaining: pods. has 1 resource instances, widgets.example.com has 2 …"
std::vector<std::string> TypesRemaining(const model::Namespace& ns) {
  const model::Condition& said = model::FindCondition(ns.conditions, "NamespaceContentRemaining");
  std::vector<std::string> types;
  const std::vector<std::string_view> words = Split(said.message.view(), ' ');
  for (size_t at = 1; said.holds() && at < words.size(); ++at) {
    std::string_view type = words[at - 1];
    if (type.ends_with('.')) type.remove_suffix(1);
    if (words[at] == "has") types.emplace_back(type);
  }
  return types;
}

}  // namespace

Trail Tracer::OfDeletion(const Key& key, const model::Meta& meta) {
  const auto* pod = cluster_.Find<model::Pod>(key);
  Trail trail = pod != nullptr && !pod->terminal() ? OfAilingNode(pod->node) : Trail();
  if (!trail.causes.empty()) return trail;
  if (IsYoung(pod != nullptr ? std::max(meta.deleted, pod->uncharged_at) : meta.deleted))
    return {.young = true};
  if (key.kind == model::VolumeAttachment::kKind && trail.Add(OfAttachment(key))) return trail;
  if (key.kind == model::Namespace::kKind)
    trail = OfNamespace(*cluster_.Find<model::Namespace>({}, key.name));
  for (const model::Label& finalizer : meta.finalizers)
    trail.Add(OfFinalizer(key, meta, finalizer));
  if (!trail.causes.empty() || trail.young || false_statuses_.contains(key) || trail.Add(outages_))
    return trail;
  if (IsYoung(meta.deleted, /*routine=*/true)) return {.young = true};
  const bool at_kubelet = pod != nullptr && !pod->node.empty();
  return Blame(IdOf(key),
               {.code = at_kubelet ? "terminating" : "no-cause",
                .object = key,
                .summary = at_kubelet ? fmt::format("the kubelet on {} has not finished with it",
                                                    pod->node.view())
                                      : "the objects do not show what holds it",
                .since = meta.deleted,
                .advice = at_kubelet ? "Look in that kubelet's log. To force the deletion would "
                                       "skip the wait for its containers to stop."
                                     : "Look in the controller manager's log.",
                .kubectl = Kubectl("describe", key)});
}

Trail Tracer::OfFinalizer(const Key& key, const model::Meta& meta, model::Label finalizer) {
  const auto [name, manager] = finalizer;
  Trail trail;
  Keys awaited;
  if (name == kClaimProtection && Has(model::Pod::kKind, key.ns)) awaited = UsersOf(key);
  if (name == kForeground) awaited = Owned(key);
  if (name == kVolumeProtection && key.kind == model::PersistentVolume::kKind) {
    const auto& volume = *cluster_.Find<model::PersistentVolume>({}, key.name);
    if (volume.phase == "Bound")
      awaited = {{model::PersistentVolumeClaim::kKind, volume.claim_ns, volume.claim.name}};
  }
  std::vector<std::string> users;
  for (const Key& one : awaited) {
    const model::Meta* its = cluster_.FindMeta(one);
    if (its != nullptr && its->deleting()) {
      trail.Add(Follow(one));
    } else if (name != kForeground) {
      users.push_back(one.str());
    }
  }
  if (users.empty() && (trail.young || !trail.causes.empty())) return trail;

  const auto* const known =
      std::ranges::find_if(kKnownFinalizers, [&, name = name](const KnownFinalizer& one) {
        return one.prefix.ends_with('/') ? name.starts_with(one.prefix) : name == one.prefix;
      });
  const bool is_known = known != kKnownFinalizers.end();
  const std::string_view skipped =
      is_known ? known->skipped : "its clean-up, and may leave things behind";
  Cause cause{.code = "finalizer", .object = key, .since = meta.deleted};
  if (!users.empty()) {
    std::ranges::sort(users);
    cause.code = "in-use";
    cause.summary = "it is still used by " + NameSome(users);
    cause.advice =
        fmt::format("It goes once nothing uses it. To remove {} would skip {}.", name, skipped);
    trail.Add(Blame(IdOf(key), std::move(cause)));
    return trail;
  }
  cause.summary = fmt::format("the finalizer {} has not been lifted", name);
  if (!is_known && !manager.empty()) cause.detail = fmt::format("it was set by {}", manager);
  cause.advice =
      fmt::format("See that {} runs. To remove the finalizer would skip {}.",
                  is_known ? std::string(known->owner)
                           : fmt::format("the controller of {}", Split(name, '/').front()),
                  skipped);
  trail.Add(Blame(std::string(name), std::move(cause)));
  return trail;
}

Trail Tracer::OfNamespace(const model::Namespace& ns) {
  Trail trail;
  if (std::ranges::count(ns.finalizers, model::Symbol("kubernetes")) == 0) return trail;
  if (!deleted_in_) {
    deleted_in_.emplace();
    for (const model::Kind kind : model::AllKinds()) {
      cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
        if (meta.deleting()) (*deleted_in_)[meta.ns].push_back({kind, meta.ns, meta.name});
      });
    }
  }
  Trail left;
  for (const Key& key : (*deleted_in_)[ns.meta.name]) left.Add(Follow(key));
  for (const std::string& type : TypesRemaining(ns)) {
    const std::vector<model::Kind> kinds = model::KindsSpelled(type);
    if (kinds.empty() || !facts_.Lists(kinds.front(), ns.meta.name))
      lacks.insert({type, ns.meta.name.str()});
  }
  if (!unavailable_apis_) {
    unavailable_apis_.emplace();
    Has(kinds::APIService::kKind, {});
    for (const auto* api : cluster_.All<kinds::APIService>()) {
      if (!api->available.holds()) unavailable_apis_->Add(Follow(model::KeyOf(*api)));
    }
  }
  trail.Add(left);
  for (const model::Condition& said : ns.conditions) {
    const bool discovery = said.type == "NamespaceDeletionDiscoveryFailure";
    if (!said.holds() || (discovery ? trail.Add(*unavailable_apis_) : trail.Add(left)) ||
        said.type == "NamespaceFinalizersRemaining")
      continue;
    const model::Condition& finalizers =
        model::FindCondition(ns.conditions, "NamespaceFinalizersRemaining");
    const Key key = model::KeyOf(ns);
    trail.Add(Blame(
        discovery ? said.message.str() : IdOf(key),
        {.code = discovery ? "unavailable" : "content-remains",
         .object = key,
         .summary = discovery ? "an API is down, so nobody can tell what is left in a namespace"
                              : said.message.str(),
         .detail = discovery            ? said.message.str()
                   : finalizers.holds() ? finalizers.message.str()
                                        : "",
         .since = ns.meta.deleted,
         .advice = discovery ? "Bring it back, or delete its APIService if it is gone for good."
                             : "See that the controllers of what is left run. To remove a "
                               "finalizer would skip their clean-up.",
         .kubectl = discovery ? std::vector<std::string>{"get", "apiservices"}
                              : Kubectl("describe", key)}));
  }
  return trail;
}

}  // namespace truestatus::triage
