#pragma once

#include <cstdint>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "explain/standing.h"
#include "verify/report.h"

// What is unwell in a scope, by root cause.
namespace truestatus::triage {

// From worst to mildest.
enum class Impact : uint8_t {
  kOutage,    // The control plane does not work.
  kDown,      // Something serves nothing at all.
  kDegraded,  // It has less than it wants.
  kStuck,     // No traffic is known to suffer.
};

inline constexpr const char* kDataPlane = "The network's data plane was not looked at.";

struct Thing {
  model::ObjectKey key;
  std::string glance;  // Follows its name: "0/1 available". May be empty.
};

struct Cause {
  std::string code;         // Part of the JSON, and stable.
  model::ObjectKey object;  // Unset if it is no one object's, as a missing image is not.
  std::string summary;
  std::string detail;
  model::Stamp since;  // It began no later.
  std::string advice;
  std::vector<std::string> kubectl;  // The arguments of a command that is safe to run.
  std::optional<explain::Crash> crash;

  Impact impact = Impact::kStuck;
  std::string glance;        // Of `object`, if that is unwell itself.
  std::vector<Thing> holds;  // Worst first.
  // The longest way to it from something that it holds up.
  std::vector<model::ObjectKey> chain;
};

// A list that the trail of a cause led to, and that the input lacks.
struct Lack {
  std::string type;  // As kubectl spells it.
  std::string ns;

  auto operator<=>(const Lack&) const = default;
};

struct Summary {
  std::string ns;
  std::vector<Cause> causes;  // Worst first.
  std::vector<model::ObjectKey> unwell;
  std::vector<Thing> under_way;  // Not done, but too young to worry about.
  std::vector<Thing> unknown;
  size_t well = 0;
  std::vector<std::string> notes;
  std::vector<model::Gap> gaps;
  std::set<Lack> lacks;
};

// It is pure, and takes time in proportion to the objects. It stops once `enough` are unwell.
Summary Summarize(const verify::Examination& examination, const verify::Scope& scope,
                  size_t enough = SIZE_MAX);

}  // namespace truestatus::triage
