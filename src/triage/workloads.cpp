#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/api_service.h"
#include "kinds/autoscaler.h"
#include "kinds/cron_job/cron_job.h"
#include "kinds/job/job.h"
#include "kinds/stateful_set/stateful_set.h"
#include "report/words.h"
#include "triage/tracer.h"

namespace truestatus::triage {
namespace {

using By = model::Refusal::By;
using explain::Why;

// It is of another revision than the wanted one, and its controller waits for it all the same
// (kubernetes#67250).
bool MustBeDeletedByHand(const kinds::StatefulSet& set, const model::Pod& pod) {
  const std::string_view revision = pod.meta.labels["controller-revision-hash"];
  const std::string_view name = pod.meta.name.view();
  const int64_t ordinal = ParseInteger(name.substr(name.rfind('-') + 1)).value_or(0);
  return pod.active() && !pod.ready.holds() && !revision.empty() &&
         set.observed_generation >= set.meta.generation && !set.status.update_revision.empty() &&
         set.status.update_revision != revision &&
         ordinal - set.first_ordinal >= set.partition.value_or(0) &&
         (!set.parallel || set.strategy == kinds::Strategy::kOnDelete);
}

// A new template may cure these. It cures no node and no claim.
bool IsOfItsTemplate(const model::Pod& pod, Why why) {
  return why == Why::kImagePull || why == Why::kCrashLoop || why == Why::kExited ||
         why == Why::kFailingProbe ||
         (pod.claims.empty() && (why == Why::kUnschedulable || why == Why::kCannotStart));
}

const char* AdviceOnRefusal(By by) {
  switch (by) {
    case By::kQuota:
      return "Raise the quota, or free some of it.";
    case By::kQuotaNeedsRequests:
      return "Give the pods what the quota counts, or add a LimitRange with defaults.";
    case By::kServiceAccount:
    case By::kPriorityClass:
      return "Create it, or name another in the pod template.";
    case By::kWebhookDown:
      return "Look at the webhook's server, and the way to it. The network was not looked at.";
    default:
      return "Change the pod template to comply, or ask whoever owns the policy.";
  }
}

}  // namespace

Trail Tracer::OfWorkload(const Key& key, const model::Meta& meta) {
  const explain::Standing standing = explain::StandingOf(builder_, key);
  if (standing.state == explain::State::kDone) return {};
  const auto* job = cluster_.Find<kinds::Job>(key);
  Cause own{.code = standing.code,
            .object = key,
            .summary = standing.summary,
            .detail = standing.detail,
            .since = meta.touched,
            .kubectl = Kubectl("describe", key),
            .crash = standing.crash};
  if (job != nullptr && standing.final) {
    own.advice = "It has failed for good: mend the cause, and make it anew.";
    if (own.crash) own.kubectl = Kubectl("logs", own.crash->pod);
    if (own.crash) own.kubectl.insert(own.kubectl.end(), {"-c", own.crash->container.str()});
    return Blame(IdOf(key), std::move(own));
  }
  const explain::Explanation tree{.object = {key}, .root = explain::BuildTree(builder_, key)};
  const bool has_pods = Has(model::Pod::kKind, key.ns);
  const std::vector<kinds::Hold> holds = kinds::FindHolds(tree, cluster_);
  Trail trail = OfHolds(key, holds);
  if (standing.code == "paused") {
    own.summary = "its rollout is paused";
    own.advice = "Resume it when you are ready, with `kubectl rollout resume`.";
    trail.Add(Blame(IdOf(key), std::move(own)));
  } else if (!trail.causes.empty() || false_statuses_.contains(key)) {
    // That is cause enough.
  } else if (job != nullptr || trail.young ||
             (standing.state != explain::State::kFailed &&
              IsYoung(meta.touched, /*routine=*/true))) {
    trail.young = true;
    if (job == nullptr) trail.Add(outages_);
  } else if (!trail.Add(outages_)) {
    if (standing.code != explain::kUnobserved) {
      own.code = "no-cause";
      own.summary = has_pods ? "it is not done, and the objects show no cause"
                             : "it is not done, and its pods were not read to see why";
      std::vector<std::string> known = tree.root.notes;
      if (!holds.empty()) known.push_back(holds.front().str());
      own.detail = Join(known, "; ");
    }
    if (has_pods) own.advice = fmt::format("Look in the controller manager's log. {}", kDataPlane);
    if (const auto suspicion = suspicions_.find(key); suspicion != suspicions_.end()) {
      own.code = "suspect";
      own.summary = "`check` suspects that " + report::Statement(*suspicion->second);
      own.advice = suspicion->second->advice;
    }
    trail.Add(Blame(IdOf(key), std::move(own)));
  }
  trail.glance = job == nullptr ? tree.root.reported
                 : job->suspend ? "is suspended"
                                : tree.root.remark;
  trail.impact =
      job == nullptr && trail.glance.starts_with("0/") ? Impact::kDown : Impact::kDegraded;
  return trail;
}

Trail Tracer::OfHolds(const Key& key, const std::vector<kinds::Hold>& holds) {
  const auto* set = cluster_.Find<kinds::StatefulSet>(key);
  Trail trail;
  for (const kinds::Hold& hold : holds) {
    const Why why = hold.reason.why;
    const auto* pod = cluster_.Find<model::Pod>(hold.pod.ns, hold.pod.name);
    if (hold.missing) {
      if (why != Why::kNotCreated) trail.Add(OfRefusal(key, hold.reason));
    } else if (why == Why::kNotYetAvailable) {
      trail.young = true;
    } else if (pod == nullptr || (pod->terminal() && !pod->meta.deleting()) ||
               (key.kind == kinds::Job::kKind &&
                (why == Why::kExited || why == Why::kFailingProbe))) {
      continue;  // Its controller replaces a pod that has ended, and a Job's need never be ready.
    } else if (set != nullptr && MustBeDeletedByHand(*set, *pod) && IsOfItsTemplate(*pod, why) &&
               !IsYoung(pod->ready.since, !hold.reason.hopeless)) {
      // So that a Service in front of it comes to the same cause.
      Trail& its = trails_[hold.pod];
      its = Blame(
          IdOf(hold.pod),
          {.code = "old-revision",
           .object = hold.pod,
           .summary = fmt::format("it is of a revision that {} no longer wants, but is not "
                                  "replaced while it is not ready",
                                  key.str()),
           .detail = hold.reason.str(),
           .since = std::max(pod->ready.since, pod->meta.created),
           .advice = "Delete it by hand. It comes back from the present template, with its claims.",
           .kubectl = Kubectl("delete", hold.pod)});
      its.causes.begin()->second = {hold.pod};
      trail.Add(its);
    } else {
      trail.Add(Follow(hold.pod));
    }
  }
  return trail;
}

Trail Tracer::OfRefusal(const Key& owner, const explain::Reason& reason) {
  const model::Refusal& refusal = reason.refusal;
  Cause cause{.code = std::string(Name(reason.why)),
              .object = owner,
              .summary = "its pods are " + reason.summary,
              .detail = reason.detail,
              .since = reason.refused,
              .advice = AdviceOnRefusal(refusal.by)};
  if (refusal.by == By::kWebhookDown) {
    if (Trail webhook = OfWebhook(refusal.name); !webhook.causes.empty()) return webhook;
  }
  if (refusal.by == By::kQuota || refusal.by == By::kQuotaNeedsRequests) {
    cause.object = {model::ResourceQuota::kKind, owner.ns, model::Symbol(refusal.name)};
    cause.kubectl = Kubectl("describe", cause.object);
    cause.summary = "it refuses pods that do not say what they need";
    if (reason.false_usage) {
      if (false_statuses_.contains(cause.object)) return Follow(cause.object);
      cause.summary = "it refuses pods though it has room, since its status.used is false";
      cause.advice = "Do not raise it.";
    } else if (refusal.by == By::kQuota) {
      cause.summary = "it has no room for more pods";
      cause.detail = refusal.Amounts();
    }
    const std::string identity = IdOf(cause.object) + cause.summary;
    return Blame(identity, std::move(cause));
  }
  if (reason.why == Why::kQuota) {  // No refusal was read, but a quota is spent.
    if (IsYoung(cluster_.FindMeta(owner)->touched)) return {.young = true};
    cause.summary = "pods are probably refused by a quota in " + owner.ns.str();
    cause.advice = AdviceOnRefusal(By::kQuota);
    cause.kubectl = {"describe", "resourcequotas", "-n", owner.ns.str()};
    return Blame(owner.ns.str(), std::move(cause));
  }
  if (refusal.by == By::kUnknown) return Blame(IdOf(owner), std::move(cause));
  const bool local =
      refusal.by == By::kPodSecurity || refusal.by == By::kSecurityContextConstraints;
  cause.summary = "pods are refused: " + refusal.str();
  if (const size_t said = cause.detail.find(refusal.str() + ": "); said != std::string::npos)
    cause.detail.erase(0, said + refusal.str().size() + 2);
  return Blame(refusal.str() + (local ? owner.ns.str() : ""), std::move(cause));
}

// The runs that are under way, and the last that has ended. Earlier ones are history.
Trail Tracer::OfCronJob(const Key& key) {
  Trail trail;
  const kinds::Job* last = nullptr;
  for (const kinds::Job* job : cluster_.OwnedBy<kinds::Job>(*cluster_.FindMeta(key))) {
    if (kinds::FinalCondition(*job) == nullptr) {
      trail.Add(Follow(model::KeyOf(*job)));
    } else if (last == nullptr || last->meta.created < job->meta.created) {
      last = job;
    }
  }
  if (last != nullptr) trail.Add(Follow(model::KeyOf(*last)));
  const auto& cron = *cluster_.Find<kinds::CronJob>(key.ns, key.name);
  trail.unknown = cron.last_successful < cron.last_scheduled && !Has(kinds::Job::kKind, key.ns);
  trail.young = false;
  return trail;
}

Trail Tracer::OfAutoscaler(const Key& key) {
  const auto& autoscaler = *cluster_.Find<kinds::HorizontalPodAutoscaler>(key.ns, key.name);
  for (const char* type : {"AbleToScale", "ScalingActive"}) {
    const model::Condition& said = model::FindCondition(autoscaler.conditions, type);
    if (said.status != model::Truth::kFalse || said.reason == "ScalingDisabled") continue;
    Trail trail{.glance = "cannot scale"};
    const std::optional<model::Kind> kind = autoscaler.target.known_kind();
    if (said.reason.view().ends_with("ResourceMetric") && Has(kinds::APIService::kKind, {}))
      trail.Add(Follow({kinds::APIService::kKind, {}, model::Symbol("v1beta1.metrics.k8s.io")}));
    // Pods that do not run have no metrics.
    if (trail.causes.empty() && kind && said.reason.view().ends_with("Metric"))
      trail.Add(Follow({*kind, key.ns, autoscaler.target.name}));
    if (!trail.causes.empty()) return trail;
    if (IsYoung(said.since, /*routine=*/true)) return {.young = true};
    trail.Add(Blame(key.ns.str() + said.message.str(),
                    {.code = "cannot-scale",
                     .object = key,
                     .summary = "autoscaling fails with " + said.reason.str(),
                     .detail = said.message.str(),
                     .since = said.since,
                     .kubectl = Kubectl("describe", key)}));
    return trail;
  }
  return {};
}

}  // namespace truestatus::triage
