#include "live/engine.h"

#include <algorithm>
#include <utility>

#include "verify/chain.h"
#include "verify/context.h"

namespace truestatus::live {
namespace {

constexpr size_t kMostUnitsRead = 8;
constexpr size_t kMostObjectsRead = 20;

}  // namespace

verify::Report Engine::Judge() {
  verdicts_.Judge(informer_.Now());
  const auto accused = confirmations_.Look(verdicts_.Wrong(), informer_.compared());
  if (!accused.empty()) confirmations_.Await(accused, Reread(accused, kMostObjectsRead));
  return verdicts_.MakeReport([&](const auto& unit) { return confirmations_.Confirmed(unit); });
}

bool Engine::Confirming(const model::ObjectKey& unit) const {
  return confirmations_.Pending(unit) || confirmations_.Pending(verify::ControllerManagerLease());
}

uint64_t Engine::Reread(std::span<const model::ObjectKey> units, size_t most_objects) {
  const auto few = units.first(std::min(units.size(), kMostUnitsRead));
  std::vector<model::ObjectKey> objects(few.begin(), few.end());
  objects.push_back(verify::ControllerManagerLease());
  Units lists;
  for (const model::ObjectKey& unit : few) {
    for (const model::ObjectKey& fact : verify::FactsBehind(cluster(), unit)) {
      lists.insert({fact.kind, fact.ns, {}});
      if (objects.size() < most_objects) objects.push_back(fact);
    }
  }
  for (const model::ObjectKey& unit : units) {
    for (const kube::Collection& list :
         CollectionsOf(verify::KindsFeeding(unit.kind), unit.ns.str())) {
      lists.insert({list.kind, model::Symbol(list.ns), {}});
    }
  }
  objects.insert(objects.end(), lists.begin(), lists.end());
  return informer_.Compare(objects);
}

void Engine::SetStaleCaches(std::vector<model::StaleCache> proofs) {
  const auto known = std::exchange(cluster().stale_caches, std::move(proofs));
  // Behind a load balancer, only a comparison can tell whether we read through that very cache.
  for (const model::StaleCache& cache : cluster().stale_caches) {
    const bool is_new = std::ranges::none_of(known, [&](const model::StaleCache& old) {
      return old.server == cache.server && old.differing == cache.differing;
    });
    const std::span differing(cache.differing);
    if (is_new) informer_.Compare(differing.first(std::min(differing.size(), kMostObjectsRead)));
  }
}

}  // namespace truestatus::live
