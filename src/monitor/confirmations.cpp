#include "monitor/confirmations.h"

#include <algorithm>
#include <span>
#include <unordered_set>

#include "verify/chain.h"
#include "verify/context.h"

namespace truestatus::monitor {
namespace {

constexpr size_t kMostUnitsRead = 8;
constexpr size_t kMostFactsRead = 16;

bool AnyWrong(std::span<const verify::Judgement> judgements) {
  return std::ranges::count(judgements, verify::Verdict::kWrong, &verify::Judgement::verdict) > 0;
}

// The lists behind all of the units, and the objects behind a few.
std::vector<model::ObjectKey> WhatToCompare(std::span<const model::ObjectKey> units,
                                            const model::Cluster& cluster) {
  const auto few = units.first(std::min(units.size(), kMostUnitsRead));
  std::unordered_set<model::ObjectKey> objects(few.begin(), few.end());
  std::unordered_set<model::ObjectKey> lists;
  for (const model::ObjectKey& unit : few) {
    for (const model::ObjectKey& fact : verify::FactsBehind(cluster, unit)) {
      lists.insert({fact.kind, fact.ns, {}});
      if (objects.size() < kMostFactsRead) objects.insert(fact);
    }
  }
  for (const model::ObjectKey& unit : units) {
    for (const model::Kind kind : verify::KindsFeeding(unit.kind)) {
      model::Symbol ns = kind->namespaced ? unit.ns : model::Symbol();
      if (kind == model::Lease::kKind) ns = model::Symbol(model::kNodeLeaseNamespace);
      lists.insert({kind, ns, {}});
    }
  }
  objects.merge(lists);
  return {objects.begin(), objects.end()};
}

}  // namespace

void Confirmations::Update(const Engine::Troubled& troubled, const model::Cluster& cluster,
                           const Compare& compare, const Compared& compared) {
  std::erase_if(wrong_, [&](const auto& entry) {
    const auto unit = troubled.find(entry.first);
    return unit == troubled.end() || !AnyWrong(unit->second);
  });
  for (auto& [unit, pending] : wrong_) {
    pending.confirmed = pending.confirmed || compared(pending.ticket);
  }

  std::vector<model::ObjectKey> turned;
  for (const auto& [unit, judgements] : troubled) {
    if (AnyWrong(judgements) && !wrong_.contains(unit)) turned.push_back(unit);
  }
  if (turned.empty()) return;
  const uint64_t ticket = compare(WhatToCompare(turned, cluster));
  for (const model::ObjectKey& unit : turned) wrong_[unit] = {ticket};
}

void Confirmations::UpdateLease(bool expired, const Compare& compare, const Compared& compared) {
  if (!expired) {
    lease_.reset();
  } else if (!lease_) {
    lease_ = {compare({verify::ControllerManagerLease()})};
  } else {
    lease_->confirmed = lease_->confirmed || compared(lease_->ticket);
  }
}

bool Confirmations::Confirmed(const model::ObjectKey& unit) const {
  if (unit == verify::ControllerManagerLease()) return lease_ && lease_->confirmed;
  const auto pending = wrong_.find(unit);
  return pending != wrong_.end() && pending->second.confirmed;
}

}  // namespace truestatus::monitor
