#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <span>
#include <vector>

#include "model/meta.h"

namespace truestatus::live {

using Units = std::set<model::ObjectKey>;

// A disagreement may be the fault of our own list or watch. So a unit that turns wrong is only
// accused: the facts behind it are read from etcd, and it is confirmed if it is still wrong then.
// Whoever does the reading numbers those rounds from 1.
class Confirmations {
 public:
  // One look, at a cluster that has taken in the rounds up to `read`. Returns the newly accused.
  std::vector<model::ObjectKey> Look(const Units& wrong, uint64_t read) {
    std::erase_if(waiting_, [&](const auto& entry) { return !wrong.contains(entry.first); });
    for (auto& [unit, round] : waiting_) round = round <= read ? 0 : round;
    std::vector<model::ObjectKey> accused;
    for (const model::ObjectKey& unit : wrong) {
      if (!waiting_.contains(unit)) accused.push_back(unit);
    }
    return accused;
  }

  // That round reads the facts behind them.
  void Await(std::span<const model::ObjectKey> accused, uint64_t round) {
    for (const model::ObjectKey& unit : accused) waiting_[unit] = round;
  }

  bool Confirmed(const model::ObjectKey& unit) const {
    return waiting_.contains(unit) && !Pending(unit);
  }
  bool Pending(const model::ObjectKey& unit) const {
    return waiting_.contains(unit) && waiting_.at(unit) > 0;
  }

 private:
  std::map<model::ObjectKey, uint64_t> waiting_;  // For that round; 0 once confirmed.
};

}  // namespace truestatus::live
