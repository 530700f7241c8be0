#include "rollout/follow.h"

#include <algorithm>
#include <optional>

#include "kube/read.h"
#include "live/first_look.h"
#include "rollout/rollout.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

std::vector<kube::Collection> WhatToWatch(const model::ObjectKey& key) {
  std::vector<model::Kind> kinds = verify::KindsNeeded({.targets = {{key.kind}}});
  std::erase(kinds, model::Lease::kKind);  // The Vigil adds them.
  for (const model::Kind kind : {model::Event::kKind, model::ResourceQuota::kKind}) {
    if (std::ranges::count(kinds, kind) == 0) kinds.push_back(kind);
  }
  std::vector<kube::Collection> all = live::CollectionsOf(kinds, key.ns.str());
  for (kube::Collection& wanted : all) {
    if (wanted.kind == model::ResourceQuota::kKind) wanted.only_explains = true;
    // A role may allow only that name.
    if (wanted.kind == key.kind) wanted.field_selector = kube::NameSelector(key.name.view());
  }
  return all;
}

}  // namespace

Result<> Follow(const kube::Client& client, const model::Object& workload, const Policy& policy,
                const Console& console) {
  const model::ObjectKey key = model::KeyOf(workload);
  model::Cluster alone;
  alone.Put(workload);
  live::Focus focus({.targets = {{key.kind, key.name.str(), key.ns.str()}}},
                    live::Focus::Reading::kWatches);
  focus.Advance(alone);  // So that the first lists have its pods.

  std::optional<Rollout> rollout;  // The engine tells of changes only inside a Tick.
  const auto see = [&](const model::Object& next) { rollout->See(next); };
  wait::Vigil vigil(client,
                    {.collections = WhatToWatch(key), .focus = std::move(focus), .on_change = see},
                    key.ns.str(), policy.grace);
  live::Engine& engine = vigil.engine();
  rollout.emplace(engine, workload, policy, console);
  for (const model::ObjectKey& behind : live::NamespacesBehind(alone)) {
    if (const auto ns = kube::Get(client, behind); ns && *ns) engine.informer().Put(**ns);
  }

  Narrator narrator(console, {});
  while (!rollout->end()) {
    vigil.Tick(rollout->WantsVerdicts());
    narrator.Synced(wait::Synced(engine.informer()));
    rollout->Step(vigil.scrutiny());
    rollout->ReadIfDue();
    vigil.Probe(rollout->Leads());
  }
  return *rollout->end();
}

}  // namespace truestatus::rollout
