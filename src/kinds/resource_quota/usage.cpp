#include <algorithm>
#include <array>

#include "kinds/autoscaler.h"
#include "kinds/cron_job/cron_job.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/resource_quota/resource_quota.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "model/volume.h"
#include "status/derivations.h"
#include "status/quota.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kByClass = ".storageclass.storage.k8s.io/";

// "gold.storageclass.storage.k8s.io/requests.storage" is "gold" and "requests.storage".
std::pair<std::string_view, std::string_view> SplitStorageClass(std::string_view resource) {
  const size_t at = resource.find(kByClass);
  if (at == std::string_view::npos) return {"", resource};
  return {resource.substr(0, at), resource.substr(at + kByClass.size())};
}

Quantity UsageOf(std::string_view resource, model::Kind kind, const model::Symbol& ns,
                 const model::Cluster& cluster) {
  Quantity sum = 0;
  if (kind == model::PersistentVolumeClaim::kKind) {
    const auto [storage_class, what] = SplitStorageClass(resource);
    for (const auto* claim : cluster.In<model::PersistentVolumeClaim>(ns)) {
      if (storage_class.empty() || claim->storage_class == storage_class)
        sum += what == "requests.storage" ? claim->storage : kWhole;
    }
  } else if (resource == "services.nodeports") {
    for (const Service* service : cluster.In<Service>(ns)) sum += kWhole * service->node_ports;
  } else if (resource == "services.loadbalancers") {
    sum = kWhole * std::ranges::count_if(cluster.In<Service>(ns), &Service::load_balancer);
  } else {
    sum = kWhole * std::ssize(cluster.table(kind).MetasIn(ns));
  }
  return sum;
}

// From 1.35 a device may be charged for a ResourceClaim too.
bool MayCountClaimedDevices(std::string_view resource, const status::Facts& facts) {
  return resource.starts_with("requests.") && resource.find('/') != std::string_view::npos &&
         facts.minor >= 35;
}

}  // namespace

std::span<const model::Kind> KindsUnderQuota() {
  static constexpr std::array kKinds{model::Pod::kKind,
                                     Service::kKind,
                                     model::PersistentVolumeClaim::kKind,
                                     model::ResourceQuota::kKind,
                                     ReplicationController::kKind,
                                     ReplicaSet::kKind,
                                     Deployment::kKind,
                                     DaemonSet::kKind,
                                     StatefulSet::kKind,
                                     Job::kKind,
                                     CronJob::kKind,
                                     PodDisruptionBudget::kKind,
                                     HorizontalPodAutoscaler::kKind};
  return kKinds;
}

std::optional<model::Kind> KindCountedBy(std::string_view resource) {
  if (status::IsPodResource(resource)) return model::Pod::kKind;
  if (resource == "services.nodeports" || resource == "services.loadbalancers")
    return Service::kKind;
  const std::string_view of_claims = SplitStorageClass(resource).second;
  if (of_claims == "requests.storage" || of_claims == "persistentvolumeclaims")
    return model::PersistentVolumeClaim::kKind;
  for (const model::Kind kind : KindsUnderQuota()) {
    const std::string name = model::KindAndGroup(kind->plural, kind->api_version);
    if (resource == "count/" + name || (resource == name && kind->group().empty())) return kind;
  }
  return std::nullopt;
}

QuotaRecount RecountQuota(const model::ResourceQuota& quota, const status::Facts& facts) {
  QuotaRecount recount;
  const model::Symbol& ns = quota.meta.ns;
  for (const auto& [resource, reported] : quota.used) {
    const std::optional<model::Kind> kind = KindCountedBy(resource);
    if (!kind || (*kind != model::Pod::kKind && !quota.scopes.empty())) {
      recount.unchecked.push_back(resource);
      continue;
    }
    const model::Table::Metas objects = facts.cluster.table(*kind).MetasIn(ns);
    // None at all, in a list that may be partial, says nothing.
    const bool proven = facts.Proves(*kind, ns);
    if (!facts.ListsAll(*kind, ns) || (!proven && objects.empty() && reported != 0)) {
      if (std::ranges::count(recount.lacking, *kind) == 0) recount.lacking.push_back(*kind);
    } else if (*kind == model::Pod::kKind) {
      const status::PodUsage& usage = status::Derived<status::CountPodUsage>(quota, facts);
      const Quantity amount = model::AmountOf(usage.used, resource);
      if (usage.Knows(resource) &&
          (reported <= amount || !MayCountClaimedDevices(resource, facts))) {
        recount.used[resource] = amount;
      } else {
        recount.unchecked.push_back(resource);
      }
      recount.changed = std::max(recount.changed, usage.changed);
      recount.changes_at = usage.changes_at;
    } else {
      recount.used[resource] = UsageOf(resource, *kind, ns, facts.cluster);
      for (const model::Meta* meta : objects)
        recount.changed = std::max({recount.changed, meta->created, meta->spec_written});
    }
  }
  return recount;
}

}  // namespace truestatus::kinds
