#include "status/quota.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <unordered_map>

namespace truestatus::status {
namespace {

using model::ResourceList;
using Side = model::Labels model::Resources::*;

// What each pod of one spec takes.
class Charge {
 public:
  Charge(const model::PodSpec& spec, std::optional<int> minor) {
    ResourceList requests = Effective(spec, &model::Resources::requests);
    ResourceList limits = Effective(spec, &model::Resources::limits);
    best_effort = std::ranges::all_of(std::array{"cpu", "memory"}, [&](const char* resource) {
      return model::AmountOf(requests, resource) == 0 && model::AmountOf(limits, resource) == 0;
    });
    // Since 1.27, overhead makes no limit where the pod has none.
    for (const auto& [resource, amount] : Parse(spec.overhead)) {
      requests[resource] += amount;
      if (model::AmountOf(limits, resource) > 0 || minor.value_or(27) < 27)
        limits[resource] += amount;
    }
    for (const auto& [resource, amount] : requests)
      amounts[resource] = amounts["requests." + resource] = amount;
    for (const auto& [resource, amount] : limits) amounts["limits." + resource] = amount;
    amounts["pods"] = kWhole;
  }

  ResourceList amounts;
  bool best_effort = false;
  bool readable = true;
  int64_t pods = 0;

 private:
  ResourceList Parse(const model::Labels& written) {
    ResourceList list;
    for (const auto& [resource, text] : written) {
      const std::optional<Quantity> amount = ParseQuantity(text);
      readable = readable && amount;
      list.emplace(resource, amount.value_or(0));
    }
    return list;
  }

  // The most that runs at once. An init container runs beside the sidecars that precede it.
  ResourceList Effective(const model::PodSpec& spec, Side side) {
    ResourceList running;
    ResourceList peak;
    for (const model::ContainerSpec& container : spec.containers) {
      for (const auto& [resource, amount] : Parse(container.resources.*side)) {
        peak[resource] = std::max(peak[resource], running[resource] + amount);
        if (container.role != model::ContainerRole::kInit) running[resource] += amount;
      }
    }
    for (const auto& [resource, amount] : Parse(spec.resources.*side)) peak[resource] = amount;
    return peak;
  }
};

bool InScope(const model::Requirement& scope, const model::PodSpec& spec, const Charge& charge) {
  if (scope.key == "PriorityClass") {
    return scope.HoldsFor(spec.priority_class.empty() ? std::nullopt
                                                      : std::optional(spec.priority_class.view()));
  }
  return scope.key == (spec.has_deadline ? "Terminating" : "NotTerminating") ||
         scope.key == (charge.best_effort ? "BestEffort" : "NotBestEffort") ||
         (scope.key == "CrossNamespacePodAffinity" && spec.cross_namespace_affinity);
}

}  // namespace

bool IsPodResource(std::string_view resource) {
  if (resource == "pods" || resource == "count/pods") return true;
  const bool limit = resource.starts_with("limits.");
  const bool request = resource.starts_with("requests.");
  if (limit || request) resource.remove_prefix(resource.find('.') + 1);
  const bool extended = resource.find('/') != std::string_view::npos &&
                        resource.find("kubernetes.io/") == std::string_view::npos &&
                        resource.find("k8s.io/") == std::string_view::npos;
  return resource == "cpu" || resource == "memory" || resource == "ephemeral-storage" ||
         (!limit && resource.starts_with("hugepages-")) || (request && extended);
}

PodUsage CountPodUsage(const model::ResourceQuota& quota, const Facts& facts) {
  PodUsage usage;
  std::unordered_map<const model::PodSpec*, Charge> charges;
  Quantity& all = usage.used["count/pods"];
  for (const model::Pod* pod : facts.cluster.In<model::Pod>(quota.meta.ns)) {
    Charge& charge = charges.try_emplace(pod->spec.get(), *pod->spec, facts.minor).first->second;
    const auto holds = [&](const auto& scope) { return InScope(scope, *pod->spec, charge); };
    if (!std::ranges::all_of(quota.scopes, holds)) continue;
    all += kWhole;
    usage.changed = std::max({usage.changed, pod->meta.created, pod->meta.spec_written});
    if (pod->terminal()) continue;
    if (pod->uncharged_at && pod->uncharged_at < facts.now) {
      usage.changed = std::max(usage.changed, pod->uncharged_at);
      continue;
    }
    usage.changes_at = model::Earliest(usage.changes_at, pod->uncharged_at.After(Seconds{1}));
    usage.amounts_open = usage.amounts_open || pod->resizing || !charge.readable;
    ++charge.pods;
  }
  for (const auto& [spec, charge] : charges) {
    for (const auto& [resource, amount] : charge.amounts)
      usage.used[resource] += amount * charge.pods;
  }
  return usage;
}

std::string AmountText(std::string_view resource, Quantity amount) {
  const bool bytes = resource.ends_with("memory") || resource.ends_with("storage") ||
                     resource.find("hugepages-") != std::string_view::npos;
  if (!bytes && amount % kWhole == 0) return fmt::format("{}", amount / kWhole);
  return FormatQuantity(amount, bytes);
}

}  // namespace truestatus::status
