#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "model/pod.h"
#include "verify/inquiry.h"

// How a status made of counts is compared and dated.
namespace truestatus::verify {

// One field of a status, beside what the facts make it.
struct Tally {
  std::string_view path;
  std::optional<int32_t> reported;  // Empty if there is nothing to compare.
  int32_t actual = 0;
  std::optional<status::Counter> counter;  // The pods that it counts, unless it is derived.
  bool is_condition = false;               // 1 stands for True, and 0 for False.

  Field AsField() const;
};

// A condition as a Tally; there is nothing to compare if it is absent.
Tally ConditionTally(std::string_view path, const model::Condition& reported, bool actual);

using Tallies = std::vector<Tally>;
// Gives the same fields from any facts.
using Retally = std::function<Tallies(const status::Facts&)>;

// The fields that no reading of the facts explains. A parent that agrees with what its children
// should say is not the first wrong hop, and clocks may differ on who is available.
Tallies FindMiscounts(const Retally& retally, Inquiry& inquiry);

// How many children an owner has, says that it has, and wants.
struct Headcount {
  model::Kind kind = model::Pod::kKind;
  int32_t actual = 0;
  int32_t reported = 0;
  std::optional<int32_t> wanted;
  bool none_in_input = false;
};

// Whether the input can be taken to hold the owner's children. If not, the inquiry is told.
bool HasChildren(const Headcount& headcount, Inquiry& inquiry);

// When any of the pods was last written, or became available.
model::Stamp LastChangeAmong(std::span<const status::Share> pods, const Inquiry& inquiry);

// The date of the oldest of the miscounts, each by the pods that witness it.
Dating DateMiscounts(const Tallies& miscounts, std::span<const status::Share> pods,
                     const model::Meta& owner, const Headcount& headcount, const Inquiry& inquiry);

// A finding with its fields, summary and evidence.
Finding DescribeMiscounts(std::string_view rule, const Tallies& miscounts,
                          std::span<const status::Share> pods, const Inquiry& inquiry);

void AddField(Finding& finding, Field field);
// Unless it is empty, or the finding says so already.
void AddEvidence(Finding& finding, std::string sentence);

// "replicaset-controller"
std::string ControllerOf(model::Kind kind);

// Where only --now could tell whether pods that wait for minReadySeconds should count by now.
void DoubtAvailability(std::string_view rule, model::Stamp changes_at, Inquiry& inquiry,
                       const Retally& retally);

inline constexpr std::string_view kUnobservedAdvice =
    "If a nudge does not help, the controller manager is stopped, or reads through an API server "
    "whose cache is stale; `truestatus caches` tells which.";

// Reports spec-not-observed if observedGeneration is behind. Returns whether the status is of the
// present spec.
bool CheckObserved(const model::Meta& meta, int32_t observed, Inquiry& inquiry,
                   std::optional<Cause> cause = std::nullopt);

}  // namespace truestatus::verify
