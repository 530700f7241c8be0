#include "rollout/follow.h"

#include <algorithm>
#include <deque>

#include "kube/read.h"
#include "live/first_look.h"
#include "rollout/rollout.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

constexpr size_t kMostReadsAtOnce = 8;

model::Cluster ClusterOf(std::span<const model::Object> workloads) {
  model::Cluster cluster;
  for (const model::Object& workload : workloads) cluster.Put(workload);
  return cluster;
}

std::vector<kube::Collection> WhatToWatch(const model::Object& workload) {
  const model::ObjectKey key = model::KeyOf(workload);
  std::vector<model::Kind> kinds = verify::KindsNeeded({.targets = {{key.kind}}});
  std::erase(kinds, model::Lease::kKind);  // The Vigil adds them.
  kinds.insert(kinds.end(), {model::Event::kKind, model::ResourceQuota::kKind});
  const auto listings = verify::ListingsBehind(ClusterOf({&workload, 1}), key);
  std::vector<kube::Collection> wanted = live::CollectionsOf(kinds, key.ns.str());
  for (kube::Collection& collection : wanted) {
    if (collection.kind == model::ResourceQuota::kKind) collection.only_explains = true;
    if (collection.kind == key.kind) collection.field_selector = "metadata.name=" + key.name.str();
    for (const auto& [kind, ns, selector] : listings) {
      if (kind == collection.kind && selector) collection.label_selector = selector->str();
    }
  }
  return wanted;
}

// Workloads share the watch of a kind in a namespace. It keeps the selectors that they all have.
std::vector<kube::Collection> WhatAllWatch(std::span<const model::Object> workloads) {
  std::vector<kube::Collection> all;
  for (const model::Object& workload : workloads) {
    for (const kube::Collection& wanted : WhatToWatch(workload)) {
      auto shared = std::ranges::find_if(
          all, [&](const auto& one) { return one.kind == wanted.kind && one.ns == wanted.ns; });
      if (shared == all.end()) shared = all.insert(all.end(), wanted);
      if (shared->label_selector != wanted.label_selector) shared->label_selector.clear();
      if (shared->field_selector != wanted.field_selector) shared->field_selector.clear();
    }
  }
  return all;
}

std::string CommonNamespace(std::span<const model::Object> workloads) {
  const auto ns = [](const model::Object& one) { return model::MetaOf(one).ns; };
  const bool common = std::ranges::count(workloads, ns(workloads[0]), ns) == std::ssize(workloads);
  return common ? ns(workloads[0]).str() : "";
}

}  // namespace

std::vector<Result<>> Follow(const kube::Client& client, std::span<const model::Object> workloads,
                             const Policy& policy, const Console& console) {
  if (workloads.empty()) return {};
  std::deque<Rollout> rollouts;
  const auto see = [&](const model::Object& next) {
    for (Rollout& rollout : rollouts) rollout.See(next);
  };
  wait::Vigil vigil(client, {.collections = WhatAllWatch(workloads), .on_change = see},
                    CommonNamespace(workloads), policy.grace);
  live::Engine& engine = vigil.engine();
  for (const model::Object& one : workloads) rollouts.emplace_back(engine, one, policy, console);
  for (const model::ObjectKey& key : live::NamespacesBehind(ClusterOf(workloads))) {
    if (const auto ns = kube::Get(client, key); ns && *ns) engine.informer().Put(**ns);
  }
  Narrator narrator(console, {});
  while (!std::ranges::all_of(rollouts, [](const Rollout& one) { return one.end().has_value(); })) {
    vigil.Tick(std::ranges::any_of(rollouts, &Rollout::WantsVerdicts));
    narrator.Synced(wait::Synced(engine.informer()));
    live::Leads leads;
    size_t reading = std::ranges::count_if(rollouts, &Rollout::reading);
    for (Rollout& rollout : rollouts) {
      rollout.Step(vigil.scrutiny());
      if (reading < kMostReadsAtOnce && rollout.ReadIfDue()) ++reading;
      rollout.AddLeads(leads);
    }
    vigil.Probe(leads);
  }
  std::vector<Result<>> ends;
  for (const Rollout& rollout : rollouts) ends.push_back(*rollout.end());
  return ends;
}

}  // namespace truestatus::rollout
