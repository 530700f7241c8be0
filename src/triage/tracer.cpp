#include "triage/tracer.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/api_service.h"
#include "kinds/autoscaler.h"
#include "kinds/cron_job/cron_job.h"
#include "kinds/service/service.h"
#include "model/descriptor.h"
#include "model/volume.h"
#include "report/words.h"

namespace truestatus::triage {
namespace {

constexpr int kGracesToStart = 10;

}  // namespace

std::string IdOf(const Key& key) { return key.ns.str() + "/" + key.str(); }

std::vector<std::string> Kubectl(const char* verb, const Key& key) {
  if (key.ns.empty()) return {verb, key.str()};
  return {verb, key.str(), "-n", key.ns.str()};
}

bool Trail::Add(const Trail& below) {
  causes.insert(below.causes.begin(), below.causes.end());
  young = young || below.young;
  return below.young || !below.causes.empty();
}

Tracer::Tracer(const verify::Examination& examination)
    : builder_({examination.cluster, examination.options, examination.sightings}, /*fold=*/false),
      cluster_(examination.cluster),
      facts_(builder_.facts()),
      knows_time_(examination.options.now_source != verify::NowSource::kNewestEvent) {
  builder_.shows_counted_pods = false;
  AddFindings(examination.report);
}

Trail Tracer::Blame(const std::string& identity, Cause cause) {
  const auto [entry, added] = positions_.try_emplace(cause.code + " " + identity, causes.size());
  if (added) {
    causes.push_back(std::move(cause));
  } else {
    Cause& known = causes[entry->second];
    known.since = model::Earliest(known.since, cause.since);
    if (known.object != cause.object) known.object = {};
  }
  return {.causes = {{entry->second, {}}}};
}

void Tracer::AddFindings(const verify::Report& report) {
  for (const verify::Incident& incident : report.incidents) {
    // These are found again from the node or the refusal, and would be told twice.
    if (incident.cause == "dead-node" || incident.cause == Name(verify::CauseKind::kQuota) ||
        incident.cause == Name(verify::CauseKind::kCreateRefused)) {
      continue;
    }
    const bool outage = incident.cause == Name(verify::CauseKind::kControllerManagerStopped) ||
                        incident.cause == Name(verify::CauseKind::kEtcdRestored);
    Cause cause{.code = incident.cause,
                .summary = incident.summary,
                .advice = incident.advice,
                .impact = outage ? Impact::kOutage : Impact::kDegraded};
    for (const size_t at : incident.findings)
      cause.since = model::Earliest(cause.since, report.findings[at].since.value_or(Time()));
    const Trail trail = Blame(incident.summary, std::move(cause));
    if (outage) outages_.Add(trail);
    for (const size_t at : incident.findings)
      false_statuses_[report.findings[at].object.key].Add(trail);
  }
  for (const verify::Finding& finding : report.findings) {
    const Key& key = finding.object.key;
    if (finding.verdict == verify::Verdict::kSuspect) {
      suspicions_.emplace(key, &finding);
      for (const verify::Affected& above : finding.affects)
        suspicions_.emplace(above.object.key, &finding);
    }
    if (finding.verdict != verify::Verdict::kWrong || false_statuses_.contains(key)) continue;
    const auto* pod = cluster_.Find<model::Pod>(key);
    if (pod != nullptr && explain::IsAiling(status::HealthOf(pod->node, facts_))) continue;
    std::vector<std::string> fields;
    std::ranges::transform(finding.fields, std::back_inserter(fields), report::FieldText);
    false_statuses_[key] = Blame(
        IdOf(key), {.code = "false-status",
                    .object = key,
                    .summary = finding.summary,
                    .detail = NameSome(fields),
                    .since = finding.since.value_or(Time()),
                    .advice = fmt::format("{} `check` has the evidence.",
                                          finding.cause ? finding.cause->remedy : finding.advice),
                    .impact = Impact::kDegraded});
  }
}

const Trail& Tracer::Follow(const Key& key) {
  // While it is being followed its trail is empty, which ends a loop.
  const auto [entry, added] = trails_.try_emplace(key);
  Trail& kept = entry->second;
  if (!added) return kept;
  const model::Meta* meta = cluster_.FindMeta(key);
  Trail trail = meta != nullptr ? Dispatch(key, *meta) : Trail();
  if (const auto found = false_statuses_.find(key); found != false_statuses_.end())
    trail.Add(found->second);
  for (auto& [cause, way] : trail.causes) way.insert(way.begin(), key);
  return kept = std::move(trail);
}

Trail Tracer::Dispatch(const Key& key, const model::Meta& meta) {
  const model::Kind kind = key.kind;
  if (meta.deleting()) {
    Trail trail = OfDeletion(key, meta);
    trail.glance = "is being deleted";
    trail.impact = Impact::kStuck;
    return trail;
  }
  if (kind->custom) return OfCustom(key);
  if (kind == model::Pod::kKind) return OfPod(*cluster_.Find<model::Pod>(key.ns, key.name));
  if (kind == model::Node::kKind) return OfNode(*cluster_.FindNode(key.name));
  if (kind == kinds::Service::kKind) return OfService(key);
  if (kind == kinds::APIService::kKind) return OfAPIService(key);
  if (kind == kinds::CronJob::kKind) return OfCronJob(key);
  if (kind == kinds::HorizontalPodAutoscaler::kKind) return OfAutoscaler(key);
  if (kind == model::PersistentVolumeClaim::kKind) return OfClaim(key);
  if (kind == model::VolumeAttachment::kKind) return OfAttachment(key);
  if (model::OwnsOthers(kind)) return OfWorkload(key, meta);
  const explain::Standing standing = explain::StandingOf(builder_, key);
  if (standing.state == explain::State::kDone) return {};
  if (IsYoung(meta.touched)) return {.young = true};
  return Blame(IdOf(key), {.code = "own-word",
                           .object = key,
                           .summary = standing.message(),
                           .kubectl = Kubectl("describe", key)});
}

Trail Tracer::OfCustom(const Key& key) {
  const model::CustomResource& resource = *cluster_.FindCustom(key);
  Trail trail;
  for (const model::ServiceUse& use : resource.uses) trail.Add(OfUse(key, use));
  if (!resource.uses.empty()) {
    trail.impact = Impact::kDown;
    return trail;
  }
  const explain::Standing standing = explain::StandingOf(builder_, key);
  if (standing.state == explain::State::kDone) return {};
  trail.impact = Impact::kDegraded;
  bool explained = false;
  for (const Key& child : Owned(key)) {
    const auto* pod = cluster_.Find<model::Pod>(child);
    if (pod == nullptr || !pod->terminal()) explained = trail.Add(Follow(child)) || explained;
  }
  if (explained || false_statuses_.contains(key)) return trail;
  if (standing.state == explain::State::kUnknown) return {.unknown = true};
  const model::Stamp since = resource.meta.touched;
  if (IsYoung(since, standing.state != explain::State::kFailed)) return {.young = true};
  trail.Add(Blame(IdOf(key), {.code = "own-word",
                              .object = key,
                              .summary = standing.summary,
                              .detail = standing.detail,
                              .since = since,
                              .advice = "That is its operator's word; its log may say more.",
                              .kubectl = Kubectl("describe", key)}));
  return trail;
}

bool Tracer::Has(model::Kind kind, const model::Symbol& ns) {
  const model::Symbol where = kind->namespaced ? ns : model::Symbol();
  if (facts_.Lists(kind, where)) return true;
  lacks.insert({model::KindAndGroup(kind->plural, kind->api_version), where.str()});
  return false;
}

bool Tracer::IsYoung(model::Stamp since, bool routine) const {
  return since.After(builder_.grace() * (routine ? kGracesToStart : 1)) > facts_.now;
}

const Keys& Tracer::Owned(const Key& owner) {
  if (!owned_) {
    owned_.emplace();
    for (const model::Kind kind : model::AllKinds()) {
      if (!kind->judged) continue;
      cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
        if (const auto above = meta.owner ? cluster_.OwnerOf(meta) : std::nullopt)
          (*owned_)[*above].push_back({kind, meta.ns, meta.name});
      });
    }
  }
  Keys& owned = (*owned_)[owner];
  if (!std::is_sorted(owned.begin(), owned.end())) std::sort(owned.begin(), owned.end());
  return owned;
}

}  // namespace truestatus::triage
