#include "kinds/rollout/stock.h"

#include <fmt/core.h>

#include <optional>

#include "base/text.h"

namespace truestatus::kinds {
namespace {

Reading UnderWay(std::string line) { return {Stage::kUnderWay, std::move(line)}; }

Reading Unobserved(std::string_view noun) {
  return {Stage::kUnobserved, fmt::format("Waiting for {} spec update to be observed...", noun)};
}

Reading NotRolling() {
  return {Stage::kRefused, "rollout status is only available for RollingUpdate strategy type"};
}

std::optional<Reading> RefuseRevision(const model::Meta& meta, int64_t wanted) {
  if (wanted <= 0) return {};
  const std::string_view text = meta.annotations.Find(model::annotation::kRevision).value_or("0");
  const std::optional<int64_t> running = ParseInteger(text);
  if (running == wanted) return {};
  if (!running) {
    return Reading{Stage::kRefused, fmt::format("cannot get the revision of deployment \"{}\": "
                                                "strconv.ParseInt: parsing \"{}\": invalid syntax",
                                                meta.name.view(), text)};
  }
  return Reading{Stage::kRefused,
                 fmt::format("desired revision ({}) is different from the running revision ({})",
                             wanted, *running)};
}

}  // namespace

Reading ReadStatus(const Deployment& deployment, int64_t revision) {
  if (std::optional<Reading> refusal = RefuseRevision(deployment.meta, revision)) return *refusal;
  if (deployment.meta.generation > deployment.observed_generation) return Unobserved("deployment");
  const std::string name = fmt::format("deployment \"{}\"", deployment.meta.name.view());
  if (model::FindCondition(deployment.conditions, "Progressing").reason ==
      "ProgressDeadlineExceeded") {
    return {Stage::kOverdue, name + " exceeded its progress deadline"};
  }
  const DeploymentStatus& status = deployment.status;
  const std::string waiting = fmt::format("Waiting for {} rollout to finish", name);
  if (status.updated < deployment.replicas) {
    return UnderWay(fmt::format("{}: {} out of {} new replicas have been updated...", waiting,
                                status.updated, deployment.replicas));
  }
  if (status.replicas > status.updated) {
    return UnderWay(fmt::format("{}: {} old replicas are pending termination...", waiting,
                                int64_t{status.replicas} - status.updated));
  }
  if (status.available < status.updated) {
    return UnderWay(fmt::format("{}: {} of {} updated replicas are available...", waiting,
                                status.available, status.updated));
  }
  return {Stage::kDone, name + " successfully rolled out"};
}

Reading ReadStatus(const DaemonSet& set, int64_t /*revision*/) {
  if (set.strategy != Strategy::kRollingUpdate) return NotRolling();
  if (set.meta.generation > set.observed_generation) return Unobserved("daemon set");
  const DaemonSetStatus& status = set.status;
  const std::string name = fmt::format("daemon set \"{}\"", set.meta.name.view());
  const std::string waiting = fmt::format("Waiting for {} rollout to finish", name);
  if (status.updated < status.desired) {
    return UnderWay(fmt::format("{}: {} out of {} new pods have been updated...", waiting,
                                status.updated, status.desired));
  }
  if (status.available < status.desired) {
    return UnderWay(fmt::format("{}: {} of {} updated pods are available...", waiting,
                                status.available, status.desired));
  }
  return {Stage::kDone, name + " successfully rolled out"};
}

Reading ReadStatus(const StatefulSet& set, int64_t /*revision*/) {
  if (set.strategy != Strategy::kRollingUpdate) return NotRolling();
  if (set.observed_generation == 0 || set.meta.generation > set.observed_generation) {
    return Unobserved("statefulset");
  }
  const StatefulSetStatus& status = set.status;
  if (status.ready < set.replicas) {
    return UnderWay(
        fmt::format("Waiting for {} pods to be ready...", int64_t{set.replicas} - status.ready));
  }
  const int64_t to_update = int64_t{set.replicas} - set.partition.value_or(0);
  if (set.partition && status.updated < to_update) {
    return UnderWay(fmt::format(
        "Waiting for partitioned roll out to finish: {} out of {} new pods have been updated...",
        status.updated, to_update));
  }
  if (set.has_rolling_update) {
    return {Stage::kDone,
            fmt::format("partitioned roll out complete: {} new pods have been updated...",
                        status.updated)};
  }
  if (status.update_revision != status.current_revision) {
    return UnderWay(
        fmt::format("waiting for statefulset rolling update to complete {} pods at revision {}...",
                    status.updated, status.update_revision.view()));
  }
  return {Stage::kDone, fmt::format("statefulset rolling update complete {} pods at revision {}...",
                                    status.current, status.current_revision.view())};
}

}  // namespace truestatus::kinds
