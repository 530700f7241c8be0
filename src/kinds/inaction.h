#pragma once

#include <cstdint>
#include <span>
#include <string>

#include "status/facts.h"
#include "verify/inquiry.h"

// A controller whose status is true, and that does not do what the spec asks.
namespace truestatus::kinds {

struct Inaction {
  verify::Finding finding;  // Without the blame.
  verify::Dating dating;
  // A failure would show only in an Event. A ReplicaSet has a condition for it.
  bool fails_quietly = true;
  bool deletes = false;  // What it should do begins with a deletion.
};

// Reports it, unless a refusal or the end of the namespace explains it.
void ReportInaction(const model::Meta& owner, Inaction inaction, verify::Inquiry& inquiry);

// For a workload whose status agrees with `pods`, and that has no reason of its kind to wait.
struct Staffing {
  const model::Meta& owner;
  std::span<const status::Share> pods;
  bool fails_quietly = true;
  model::Stamp due;  // When a back-off ends.
};

// `which` may say which are missing: "db-2 is next".
void CheckPodCount(const Staffing& staffing, int32_t has, int32_t wants, verify::Inquiry& inquiry,
                   const std::string& which = "");
void ReportEndedPod(const Staffing& staffing, const model::Pod& pod, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
