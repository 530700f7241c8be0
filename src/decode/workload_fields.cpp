#include <limits>

#include "base/text.h"
#include "decode/fields.h"

namespace truestatus::decode {
namespace {

std::optional<model::IntOrPercent> ReadIntOrPercent(const Value& value) {
  if (!value) return std::nullopt;
  std::string_view text = value.PeekText();
  if (!text.ends_with('%')) return model::IntOrPercent{value.Count(), false};
  text.remove_suffix(1);
  const int64_t percent = ParseInteger(text).value_or(-1);
  if (percent < 0 || !std::in_range<int32_t>(percent)) value.Reject("a number or a percentage");
  return model::IntOrPercent{static_cast<int32_t>(percent), true};
}

model::Strategy ReadStrategy(const Value& strategy) {
  using enum model::Strategy;
  return Choose(strategy["type"], {{"Recreate", kRecreate}, {"OnDelete", kOnDelete}},
                kRollingUpdate);
}

void ReadWorkload(const Value& spec, const Value& status, model::Workload& workload) {
  const Value pod_template = spec["template"];
  workload.selector = ReadSelector(spec["selector"]);
  workload.pod_template = {DigestOf(pod_template), ReadLabels(pod_template["metadata"]["labels"])};
  workload.min_ready = Seconds{spec["minReadySeconds"].Count()};
  workload.observed_generation = status["observedGeneration"].Count();
  workload.conditions = ReadConditions(status["conditions"], workload.meta);
}

void Annotate(model::Meta& meta, std::string_view key, std::string_view value) {
  std::vector<model::Label> annotations{{key, value}};
  for (const model::Label& annotation : meta.annotations) {
    if (annotation.first != key) annotations.push_back(annotation);
  }
  meta.annotations = model::Labels(std::span(annotations));
}

// autoscaling/v1 has no field for conditions, and keeps them as JSON in an annotation.
std::vector<model::Condition> AnnotatedConditions(const Value& object, model::Meta& meta) {
  const Value annotations = object["metadata"]["annotations"];
  const std::string_view json =
      annotations["autoscaling.alpha.kubernetes.io/conditions"].PeekText();
  if (json.empty()) return {};
  Parser parser;
  const Result<Value> conditions = parser.Parse(json);
  return conditions ? ReadConditions(*conditions, meta) : std::vector<model::Condition>();
}

}  // namespace

void ReadFields(const Value& object, model::ReplicaSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.replicas = spec["replicas"].Count(1);
  set.status = {.replicas = status["replicas"].Count(),
                .fully_labeled = status["fullyLabeledReplicas"].Count(),
                .ready = status["readyReplicas"].Count(),
                .available = status["availableReplicas"].Count(),
                .terminating = status["terminatingReplicas"].OptionalCount()};
}

void ReadFields(const Value& object, model::Deployment& deployment) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, deployment);
  deployment.replicas = spec["replicas"].Count(1);
  deployment.strategy = ReadStrategy(spec["strategy"]);
  const Value rolling = spec["strategy"]["rollingUpdate"];
  deployment.max_surge = ReadIntOrPercent(rolling["maxSurge"]).value_or(deployment.max_surge);
  deployment.max_unavailable =
      ReadIntOrPercent(rolling["maxUnavailable"]).value_or(deployment.max_unavailable);
  deployment.paused = spec["paused"].Flag();
  constexpr int32_t kNoDeadline = std::numeric_limits<int32_t>::max();
  const int32_t deadline = spec["progressDeadlineSeconds"].Count(kNoDeadline);
  if (deadline != kNoDeadline) deployment.progress_deadline = Seconds{deadline};
  deployment.status = {.replicas = status["replicas"].Count(),
                       .updated = status["updatedReplicas"].Count(),
                       .ready = status["readyReplicas"].Count(),
                       .available = status["availableReplicas"].Count(),
                       .unavailable = status["unavailableReplicas"].Count(),
                       .terminating = status["terminatingReplicas"].OptionalCount()};
}

void ReadFields(const Value& object, model::DaemonSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.placement = ReadPlacement(spec["template"]["spec"]);
  set.strategy = ReadStrategy(spec["updateStrategy"]);
  if (const std::optional<int64_t> generation = spec["templateGeneration"].Whole()) {
    Annotate(set.meta, model::annotation::kTemplateGeneration, std::to_string(*generation));
  }
  set.status = {.desired = status["desiredNumberScheduled"].Count(),
                .current = status["currentNumberScheduled"].Count(),
                .misscheduled = status["numberMisscheduled"].Count(),
                .ready = status["numberReady"].Count(),
                .available = status["numberAvailable"].Count(),
                .unavailable = status["numberUnavailable"].Count(),
                .updated = status["updatedNumberScheduled"].Count()};
}

void ReadFields(const Value& object, model::StatefulSet& set) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  ReadWorkload(spec, status, set);
  set.replicas = spec["replicas"].Count(1);
  set.first_ordinal = spec["ordinals"]["start"].Count();
  set.strategy = ReadStrategy(spec["updateStrategy"]);
  const Value rolling = spec["updateStrategy"]["rollingUpdate"];
  set.has_rolling_update = static_cast<bool>(rolling);
  set.partition = rolling["partition"].OptionalCount();
  set.status = {.replicas = status["replicas"].Count(),
                .ready = status["readyReplicas"].Count(),
                .available = status["availableReplicas"].OptionalCount(),
                .current = status["currentReplicas"].Count(),
                .updated = status["updatedReplicas"].Count(),
                .current_revision = status["currentRevision"].Name(),
                .update_revision = status["updateRevision"].Name()};
}

void ReadFields(const Value& object, model::ControllerRevision& revision) {
  revision.revision = object["revision"].Whole().value_or(0);
  // Operators keep data of any shape here.
  revision.template_digest = DigestOf(object.Peek("data").Peek("spec").Peek("template"));
}

void ReadFields(const Value& object, model::Job& job) {
  const Value spec = object["spec"];
  job.selector = ReadSelector(spec["selector"]);
  job.completions = spec["completions"].OptionalCount();
  job.suspend = spec["suspend"].Flag();
  job.indexed = spec["completionMode"].Text() == "Indexed";
  job.has_backoff_per_index = static_cast<bool>(spec["backoffLimitPerIndex"]);
  job.managed_by = spec["managedBy"].Name();

  const Value status = object["status"];
  job.status = {status["active"].Count(), status["ready"].OptionalCount(),
                status["terminating"].OptionalCount()};
  job.succeeded = status["succeeded"].Count();
  job.failed = status["failed"].Count();
  const Value uncounted = status["uncountedTerminatedPods"];
  const auto uid = [](const Value& value) { return value.Name(); };
  job.lists_uncounted = static_cast<bool>(uncounted);
  job.uncounted_succeeded = uncounted["succeeded"].Map(uid);
  job.uncounted_failed = uncounted["failed"].Map(uid);
  job.started = status["startTime"].When();
  job.conditions = ReadConditions(status["conditions"], job.meta);
  Touch(job.meta, std::max(job.started, status["completionTime"].When()));
}

void ReadFields(const Value& object, model::PodDisruptionBudget& budget) {
  const Value spec = object["spec"];
  budget.selector = ReadSelector(spec["selector"]);
  if (object["apiVersion"].Text() == "policy/v1beta1" && budget.selector == model::Selector()) {
    budget.selector.absent = true;
  }
  budget.min_available = ReadIntOrPercent(spec["minAvailable"]);
  budget.max_unavailable = ReadIntOrPercent(spec["maxUnavailable"]);

  const Value status = object["status"];
  budget.observed_generation = status["observedGeneration"].Count();
  budget.status = {.expected = status["expectedPods"].Count(),
                   .desired_healthy = status["desiredHealthy"].Count(),
                   .current_healthy = status["currentHealthy"].Count(),
                   .allowed = status["disruptionsAllowed"].Count()};
  status["disruptedPods"].ForEachMember([&](std::string_view pod, const Value& evicted) {
    Touch(budget.meta, budget.disrupted_pods.emplace_back(pod, evicted.When()).second);
  });
  budget.conditions = ReadConditions(status["conditions"], budget.meta);
}

void ReadFields(const Value& object, model::HorizontalPodAutoscaler& autoscaler) {
  const Value status = object["status"];
  autoscaler.target = ReadReference(object["spec"]["scaleTargetRef"]);
  autoscaler.current_replicas = status["currentReplicas"].Count();
  autoscaler.desired_replicas = status["desiredReplicas"].Count();
  autoscaler.last_scaled = status["lastScaleTime"].When();
  Touch(autoscaler.meta, autoscaler.last_scaled);
  autoscaler.conditions = status["conditions"]
                              ? ReadConditions(status["conditions"], autoscaler.meta)
                              : AnnotatedConditions(object, autoscaler.meta);
}

}  // namespace truestatus::decode
