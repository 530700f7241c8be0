#pragma once

#include <span>
#include <string>
#include <vector>

#include "live/informer.h"
#include "live/verdicts.h"

namespace truestatus::live {

// Read, judge and confirm, for as long as a verb runs: the monitor, or the wait for a rollout.
class Engine {
 public:
  // It judges what is in `ns`, or in all namespaces.
  Engine(
      const kube::Client& client, InformerOptions reading, std::string ns, verify::Options judging,
      Verdicts::OnContradiction on_contradiction = [](const auto&) {})
      : informer_(client, std::move(reading)),
        verdicts_(informer_.cluster(), std::move(ns), std::move(judging),
                  std::move(on_contradiction)) {}

  void Wait(Duration time, bool eager = false) { informer_.Wait(time, verdicts_, eager); }
  // Call it only while the informer has synced. What is wrong but not yet confirmed is suspect.
  verify::Report Judge();
  // Whether its verdict, or the cause of that, is waiting for fresh reads.
  bool Confirming(const model::ObjectKey& unit) const;
  // Orders a comparison of the lists behind those units, and of that many of the objects behind
  // them. Returns its ticket.
  uint64_t Reread(std::span<const model::ObjectKey> units, size_t most_objects);
  // They become the causes of the findings that they explain.
  void SetStaleCaches(std::vector<model::StaleCache> proofs);

  Informer& informer() { return informer_; }
  model::Cluster& cluster() { return informer_.cluster(); }
  const Verdicts& verdicts() const { return verdicts_; }

 private:
  Informer informer_;
  Verdicts verdicts_;
  Confirmations confirmations_;
};

}  // namespace truestatus::live
