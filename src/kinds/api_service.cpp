#include "kinds/api_service.h"

#include <fmt/core.h>

#include <algorithm>

#include "kinds/describe.h"
#include "kinds/service/service.h"
#include "verify/causes.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kAPIServiceStatusWrong = "apiservice-status-wrong";
constexpr Seconds kAggregatorResync{30};

void ReadAPIService(const Value& object, APIService& api) {
  const Value service = object["spec"]["service"];
  api.service_ns = service["namespace"].Name();
  api.service = service["name"].Name();
  api.available = model::FindCondition(
      decode::ReadConditions(object["status"]["conditions"], api.meta), "Available");
}

// Whether the server behind it answers can only be probed. What comes before that is in the
// objects.
struct Reach {
  const Service* service = nullptr;
  // Of its Endpoints and slices. Which of the two the API server reads depends on its release.
  bool some_ready = false;
  bool all_ready = true;
  bool has_lists = false;
  model::Stamp written;
};

Reach ReachOf(const APIService& api, const status::Facts& facts) {
  Reach reach{facts.cluster.Find<Service>(api.service_ns, api.service)};
  const auto add = [&](const model::Meta& meta, std::span<const BackendGroup> groups) {
    const bool ready = std::ranges::any_of(groups, [](const BackendGroup& group) {
      return !group.ports.empty() && std::ranges::any_of(group.backends, &Backend::ready);
    });
    reach = {reach.service, reach.some_ready || ready, reach.all_ready && ready, true,
             std::max(reach.written, meta.touched)};
  };
  if (const auto* endpoints = facts.cluster.Find<Endpoints>(api.service_ns, api.service))
    add(endpoints->meta, endpoints->subsets);
  for (const auto* slice : facts.cluster.Naming<EndpointSlice>(api.service_ns, api.service))
    add(slice->meta, {&slice->group, 1});
  return reach;
}

void JudgeAPIService(const APIService& api, Inquiry& inquiry) {
  if (api.available.status == model::Truth::kAbsent)
    return inquiry.CannotTell({"APIService", "", "partial", "one has no status"});
  if (api.service.empty()) return;
  const Reach& reach = Derived<ReachOf>(api, inquiry.facts());
  const auto without = [&](model::Kind kind) {
    inquiry.CannotTell(inquiry.cluster().coverage.GapIn(kind, api.service_ns.view()));
  };
  if (!inquiry.facts().Lists(Service::kKind, api.service_ns)) return without(Service::kKind);
  const std::string service =
      fmt::format("service/{} in {}", api.service.view(), api.service_ns.view());
  const auto report = [&](verify::Field field, std::string_view fact, bool dated) {
    inquiry.Compared(field);
    const model::Stamp created =
        reach.service != nullptr ? reach.service->meta.created : model::Stamp();
    inquiry.Report(
        {.rule = kAPIServiceStatusWrong,
         .summary = fmt::format(
             "says {}, but {} {}",
             api.available.holds() ? "Available=True" : api.available.reason.view(), service, fact),
         .fields = {std::move(field)},
         .blame = {std::string(verify::kAggregator)},
         .advice = "Each API server looks again every 30 s, so no nudge helps. Run `truestatus "
                   "caches`, and look in the API servers' logs."},
        {std::max({inquiry.LastWrite(api.meta), reach.written, created}), dated,
         kAggregatorResync});
  };
  const verify::Field not_available{"status.conditions[Available].status", "True", "False"};
  const verify::Field other_reason{
      "status.conditions[Available].reason", api.available.reason.str(), {}};
  const bool needs_endpoints = reach.service != nullptr && !reach.service->external_name &&
                               !reach.service->load_balancer && reach.service->node_ports == 0;
  if (reach.service == nullptr) {
    if (api.available.holds()) report(not_available, "does not exist", false);
  } else if (api.available.reason == "ServiceNotFound") {
    report(other_reason, "exists", true);
  } else if (needs_endpoints && !reach.has_lists) {
    if (api.available.holds()) without(EndpointSlice::kKind);
  } else if (needs_endpoints && api.available.holds() && !reach.some_ready) {
    report(not_available, "has no ready endpoint", static_cast<bool>(api.meta.spec_written));
  } else if (needs_endpoints && reach.all_ready && reach.service->ports.size() == 1 &&
             (api.available.reason == "MissingEndpoints" ||
              api.available.reason == "EndpointsNotFound")) {
    report(other_reason, "has a ready endpoint", static_cast<bool>(api.meta.spec_written));
  }
}

TreeNode ExplainAPIService(TreeBuilder& builder, const APIService& api) {
  TreeNode branch = builder.Start(model::KeyOf(api));
  branch.reported = api.available.holds() ? "available" : "unavailable";
  if (!api.available.holds()) branch.notes.push_back(WhyUnavailable(api));
  TreeBuilder::Settle(branch, api.available.holds() ? "unavailable" : "may be available");
  if (api.service.empty()) {
    branch.remark = "served by the API server";
  } else {
    branch.children.push_back(
        explain::BuildTreeIfFound(builder, {Service::kKind, api.service_ns, api.service}));
    branch.children.back().label += " in " + api.service_ns.str();
  }
  return branch;
}

std::vector<model::ObjectKey> SlicesBehind(const model::Cluster& cluster,
                                           const model::ObjectKey& key) {
  const auto* api = cluster.Find<APIService>({}, key.name);
  if (api == nullptr) return {};
  return KeysOfAll(cluster.Naming<EndpointSlice>(api->service_ns, api->service));
}

std::vector<model::ObjectKey> APIServicesBefore(const model::Cluster& cluster,
                                                const model::ObjectKey& key) {
  const auto* slice = cluster.Find<EndpointSlice>(key.ns, key.name);
  if (slice == nullptr) return {};
  return KeysOfAll(cluster.Naming<APIService>(key.ns, model::Symbol(slice->service_name())));
}

std::string EffectOnAPIService(const APIService& api, const model::ObjectKey& /*wrong*/,
                               const model::Cluster& /*cluster*/) {
  return api.available.holds() ? "" : "is unavailable";
}

Standing StandingOfAPIService(TreeBuilder& /*builder*/, const APIService& api) {
  if (api.available.holds()) return {State::kDone, "available", "it is available", "", false};
  return {State::kWaiting, "unavailable", "it is not available", WhyUnavailable(api), false};
}

}  // namespace

std::string WhyUnavailable(const APIService& api) {
  const model::Condition& said = api.available;
  if (said.status == model::Truth::kAbsent) return "no API server has reported on it";
  if (!said.message.empty()) return fmt::format("{}: {}", said.reason.view(), said.message.view());
  return fmt::format("{}: it is served by service/{} in {}", said.reason.view(), api.service.view(),
                     api.service_ns.view());
}

model::Descriptor DescribeAPIService() {
  return Describe<APIService>(
      {.read = ReadAPIService,
       .captured = R"({
  "spec": {"service": {"namespace": 1, "name": 1}}, "status": {"conditions": "conditions"}})",
       .shape = Shape{.marks = {"spec.groupPriorityMinimum"}}},
      {.edges = Edges{{Relation::kNames, Service::kKind},
                      {Relation::kNames, Endpoints::kKind, Role::kFact},
                      {.relation = Relation::kOwnLookup,
                       .to = EndpointSlice::kKind,
                       .role = Role::kFact,
                       .down = SlicesBehind,
                       .up = APIServicesBefore}},
       .rules = Rules{{kAPIServiceStatusWrong,
                       "An APIService's availability does not follow its Service", kNoNudgeHelps}},
       .judge = JudgeAPIService,
       .explain = ExplainAPIService,
       .standing = StandingOfAPIService,
       .nudges = NoNudges,
       .effect = EffectOnAPIService,
       .controller = std::string(verify::kAggregator)});
}

}  // namespace truestatus::kinds
