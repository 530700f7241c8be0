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

live::Focus FocusOn(std::span<const model::Object> workloads) {
  verify::Scope scope;
  for (const model::Object& workload : workloads) {
    const model::ObjectKey key = model::KeyOf(workload);
    scope.targets.push_back({key.kind, key.name.str(), key.ns.str()});
  }
  live::Focus focus(std::move(scope), live::Focus::Reading::kWatches);
  focus.Advance(ClusterOf(workloads));  // So that the first lists have their pods.
  return focus;
}

// Workloads share the watch of a kind in a namespace.
std::vector<kube::Collection> WhatToWatch(std::span<const model::Object> workloads) {
  std::vector<kube::Collection> all;
  for (const model::Object& workload : workloads) {
    const model::ObjectKey key = model::KeyOf(workload);
    std::vector<model::Kind> kinds = verify::KindsNeeded({.targets = {{key.kind}}});
    std::erase(kinds, model::Lease::kKind);  // The Vigil adds them.
    kinds.insert(kinds.end(), {model::Event::kKind, model::ResourceQuota::kKind});
    for (kube::Collection& wanted : live::CollectionsOf(kinds, key.ns.str())) {
      if (wanted.kind == model::ResourceQuota::kKind) wanted.only_explains = true;
      // A role may allow only that name.
      if (wanted.kind == key.kind && workloads.size() == 1)
        wanted.field_selector = kube::NameSelector(key.name.view());
      const auto same = [&](const auto& one) {
        return one.kind == wanted.kind && one.ns == wanted.ns;
      };
      if (std::ranges::none_of(all, same)) all.push_back(wanted);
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
  wait::Vigil vigil(
      client,
      {.collections = WhatToWatch(workloads), .focus = FocusOn(workloads), .on_change = see},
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
