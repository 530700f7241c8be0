#include "rollout/follow.h"

#include <algorithm>
#include <array>
#include <deque>

#include "kube/read.h"
#include "live/first_look.h"
#include "rollout/rollout.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

constexpr Duration kTick{50};
// Less than `caches` allows, since the rollout has been waiting already and a timeout may be near.
constexpr Seconds kProbePatience{5};
constexpr size_t kMostReadsAtOnce = 8;

model::Cluster ClusterOf(std::span<const model::Object> workloads) {
  model::Cluster cluster;
  for (const model::Object& workload : workloads) cluster.Put(workload);
  return cluster;
}

std::vector<kube::Collection> WhatToWatch(const model::Object& workload) {
  const model::ObjectKey key = model::KeyOf(workload);
  std::vector<model::Kind> kinds = verify::KindsNeeded({.targets = {{key.kind}}});
  std::erase(kinds, model::Lease::kKind);  // See BeginJudging.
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

class Follower {
 public:
  Follower(const kube::Client& client, std::span<const model::Object> workloads,
           const Policy& policy, const Console& console)
      : clock_(client.clock()),
        narrator_(console, {}),
        engine_(client,
                {.collections = WhatAllWatch(workloads),
                 .on_change =
                     [this](const model::Object& next) {
                       for (Rollout& rollout : rollouts_) rollout.See(next);
                     }},
                CommonNamespace(workloads), {.grace = policy.grace}),
        probe_(clock_) {
    for (const model::Object& one : workloads)
      rollouts_.emplace_back(engine_, one, policy, console);
    for (const model::ObjectKey& key : live::NamespacesBehind(ClusterOf(workloads))) {
      if (const auto ns = kube::Get(client, key); ns && *ns) engine_.informer().Put(**ns);
    }
  }

  std::vector<Result<>> Run() {
    while (
        !std::ranges::all_of(rollouts_, [](const Rollout& one) { return one.end().has_value(); })) {
      if (std::ranges::any_of(rollouts_, &Rollout::WantsVerdicts)) BeginJudging();
      engine_.Wait(kTick);
      narrator_.Synced(Synced(engine_.informer()));
      scrutiny_.report.reset();
      if (judging_ && engine_.informer().HasSynced()) scrutiny_.report = engine_.Judge();
      live::Leads leads;
      size_t reading = std::ranges::count_if(rollouts_, &Rollout::reading);
      for (Rollout& rollout : rollouts_) {
        rollout.Step(scrutiny_);
        if (reading < kMostReadsAtOnce && rollout.ReadIfDue()) ++reading;
        rollout.AddLeads(leads);
      }
      Probe(leads);
    }
    std::vector<Result<>> ends;
    for (const Rollout& rollout : rollouts_) ends.push_back(*rollout.end());
    return ends;
  }

 private:
  // Verdicts need the Leases, which are a large cluster's busiest watch. A healthy rollout is
  // spared it.
  void BeginJudging() {
    if (std::exchange(judging_, true)) return;
    for (const auto& leases : live::CollectionsOf(std::array{model::Lease::kKind}, "")) {
      engine_.informer().Add(leases);
    }
  }

  void Probe(const live::Leads& leads) {
    if (std::optional<live::CacheEvidence> evidence = probe_.Take()) {
      scrutiny_.probed = probing_;
      scrutiny_.evidence = *std::move(evidence);
    }
    if (leads.kinds.empty()) {
      probe_.Cancel();
      scrutiny_.probed = {};
      scrutiny_.evidence = {};
    } else if (!probe_.started() && (probe_timer_.Due(clock_.Now()) || !scrutiny_.Answers(leads))) {
      probing_ = leads;
      probe_.Start([leads, client = engine_.informer().client()](const std::stop_token& stop) {
        return live::ProbeLeads(client.Cancellable(stop), {}, leads, kProbePatience);
      });
    }
    engine_.SetStaleCaches(scrutiny_.evidence.proofs);
  }

  Clock& clock_;
  Narrator narrator_;
  live::Engine engine_;
  std::deque<Rollout> rollouts_;
  bool judging_ = false;
  Scrutiny scrutiny_;
  live::Leads probing_;
  kube::BackoffTimer probe_timer_{{Seconds(30), Seconds(120)}};
  Task<live::CacheEvidence> probe_;
};

}  // namespace

std::vector<Result<>> Follow(const kube::Client& client, std::span<const model::Object> workloads,
                             const Policy& policy, const Console& console) {
  if (workloads.empty()) return {};
  return Follower(client, workloads, policy, console).Run();
}

}  // namespace truestatus::rollout
