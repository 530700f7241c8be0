#include "status/refusal.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "base/quantity.h"
#include "base/text.h"
#include "status/derivations.h"
#include "status/quota.h"

namespace truestatus::status {
namespace {

// A controller waits as long again as it has been failing, up to this.
constexpr Seconds kLongestRetryPause{1000};
// After a burst, it may post only one Event about an object in this time.
constexpr Seconds kEventRefill{300};

bool WouldExceed(const model::ResourceQuota& quota, const model::ResourceList& used,
                 const model::Refusal& refusal) {
  return std::ranges::any_of(quota.hard, [&](const auto& limit) {
    const auto& [resource, hard] = limit;
    if (refusal.requested.empty()) return model::AmountOf(used, resource) >= hard;
    const auto asked =
        std::ranges::find(refusal.requested, resource, &model::Refusal::Amount::resource);
    return asked != refusal.requested.end() &&
           model::AmountOf(used, resource) + ParseQuantity(asked->quantity).value_or(0) > hard;
  });
}

// Why the quota refuses no more, or "" if it does. Empty if the input cannot show either.
std::optional<std::string> AskQuota(const CreateRefusal& found, const model::Symbol& ns,
                                    const model::Cluster& cluster) {
  const model::Refusal& refusal = found.refusal;
  if (!found.by_quota()) return std::nullopt;
  const auto* quota = cluster.Find<model::ResourceQuota>(ns, model::Symbol(refusal.name));
  if (quota == nullptr) {
    const model::Extent listed = cluster.coverage.Of(model::ResourceQuota::kKind, ns.view());
    if (listed == model::Extent::kAbsent) return std::nullopt;
    return fmt::format("resourcequota/{} is gone", refusal.name);
  }
  if (refusal.by != model::Refusal::By::kQuota || quota->used.empty()) return std::nullopt;
  return WouldExceed(*quota, quota->used, refusal)
             ? ""
             : fmt::format("resourcequota/{} has room now", refusal.name);
}

}  // namespace

std::optional<CreateRefusal> FindCreateRefusal(const model::Meta& owner,
                                               std::span<const model::Condition> conditions,
                                               const Facts& facts) {
  const model::Event* newest = nullptr;
  model::Stamp first;
  const auto order = [](const model::Event* event) {
    return std::pair(event->meta.touched, event->meta.resource_version);
  };
  for (const model::Event* event : facts.cluster.WarningsAbout(owner)) {
    if (event->reason != "FailedCreate") continue;
    first = model::Earliest(first, event->meta.created);
    if (newest == nullptr || order(newest) < order(event)) newest = event;
  }
  // The condition keeps its first message for as long as anything refuses.
  const model::Condition& failure = model::FindCondition(conditions, "ReplicaFailure");
  const bool failing = failure.holds() && failure.reason == "FailedCreate";
  CreateRefusal found;
  if (newest != nullptr && (!failing || newest->meta.touched >= failure.since)) {
    found = {.message = newest->message, .when = newest->meta.touched};
  } else if (failing) {
    found = {.message = failure.message, .when = failure.since};
  } else {
    return std::nullopt;
  }
  found.refusal = model::ParseRefusal(found.message.view());

  const std::optional<std::string> by_quota = AskQuota(found, owner.ns, facts.cluster);
  const Seconds lasted = first ? found.when.time() - first.time() : Seconds(0);
  const auto came_since = [&](const model::Pod* pod) { return pod->meta.created > found.when; };
  if (by_quota || failing) {
    found.outdated = by_quota.value_or("");
  } else if (owner.spec_written > found.when) {
    found.outdated = "the spec has changed since";
  } else if (std::ranges::any_of(facts.cluster.OwnedBy<model::Pod>(owner), came_since)) {
    found.outdated = "a pod has been created since";
  } else if (found.when &&
             facts.now > found.when.time() + std::min(lasted, kLongestRetryPause) + kEventRefill) {
    found.outdated = "no refusal has been reported since";
  }
  return found;
}

std::string FalseUsageBehind(const model::Refusal& refusal, const model::Symbol& ns,
                             const Facts& facts) {
  const auto* quota = facts.cluster.Find<model::ResourceQuota>(ns, model::Symbol(refusal.name));
  if (refusal.by != model::Refusal::By::kQuota || quota == nullptr || !quota->whole ||
      !facts.ListsAll(model::Pod::kKind, ns)) {
    return "";
  }
  const PodUsage usage = facts.derivations != nullptr ? Derived<CountPodUsage>(*quota, facts)
                                                      : CountPodUsage(*quota, facts);
  model::ResourceList truth = quota->used;
  std::vector<std::string> said;
  std::vector<std::string> actual;
  for (auto& [resource, amount] : truth) {
    const Quantity counted = model::AmountOf(usage.used, resource);
    if (!IsPodResource(resource) || !usage.Knows(resource) || counted >= amount) continue;
    said.push_back(resource + "=" + AmountText(resource, std::exchange(amount, counted)));
    actual.push_back(AmountText(resource, counted));
  }
  if (said.empty() || WouldExceed(*quota, truth, refusal)) return "";
  return fmt::format("resourcequota/{} says that it has used {}, but its pods add up to {}",
                     refusal.name, NameSome(said), NameSome(actual));
}

std::vector<std::string> ExhaustedQuotas(const model::Symbol& ns, const model::Cluster& cluster) {
  std::vector<std::string> spent;
  for (const model::ResourceQuota* quota : cluster.In<model::ResourceQuota>(ns)) {
    for (const auto& [resource, used] : quota->used) {
      // Most pods ask for no device, so a quota of none refuses few.
      const bool common =
          IsPodResource(resource) &&
          (resource.ends_with("pods") || resource.ends_with("cpu") || resource.ends_with("memory"));
      if (common && quota->hard.contains(resource) && used >= quota->hard.at(resource)) {
        spent.push_back(fmt::format("{} has no {} left", quota->meta.name.view(), resource));
      }
    }
  }
  std::ranges::sort(spent);
  return spent;
}

model::Stamp QuietAfterFailure(const model::Event& warning) {
  return warning.meta.touched.After(kLongestRetryPause + kEventRefill);
}

}  // namespace truestatus::status
