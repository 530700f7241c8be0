#pragma once

#include <cstdint>
#include <functional>
#include <unordered_map>
#include <vector>

#include <optional>
#include "monitor/engine.h"

namespace truestatus::monitor {

// A disagreement may be our own watch's fault. So each unit that turns wrong is compared with fresh
// reads, and is not called wrong until it has come through that.
class Confirmations {
 public:
  // As live::Mirror's Compare and Compared.
  using Compare = std::function<uint64_t(std::vector<model::ObjectKey>)>;
  using Compared = std::function<bool(uint64_t ticket)>;

  // Call it after each judging.
  void Update(const Engine::Troubled& troubled, const model::Cluster& cluster,
              const Compare& compare, const Compared& compared);
  // Likewise for the controller manager's Lease, which a frozen watch would show as run out.
  void UpdateLease(bool expired, const Compare& compare, const Compared& compared);

  bool Confirmed(const model::ObjectKey& unit) const;

 private:
  struct Pending {
    uint64_t ticket = 0;
    bool confirmed = false;
  };

  std::unordered_map<model::ObjectKey, Pending> wrong_;
  std::optional<Pending> lease_;
};

}  // namespace truestatus::monitor
