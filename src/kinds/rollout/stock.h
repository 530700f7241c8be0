#pragma once

#include <cstdint>
#include <string>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/stateful_set/stateful_set.h"

// What `kubectl rollout status` makes of one object. Pipelines match on its words, so they are
// kept exactly.
namespace truestatus::kinds {

enum class Stage : uint8_t {
  kUnobserved,  // The controller has not reported on this spec.
  kUnderWay,
  kDone,
  kOverdue,  // The progress deadline has passed.
  kRefused,  // Another revision, or a strategy that has no rollout.
};

struct Reading {
  Stage stage = Stage::kUnobserved;
  std::string line;  // For kOverdue and kRefused, an error without its "error: ".

  bool waiting() const { return stage == Stage::kUnobserved || stage == Stage::kUnderWay; }
  bool operator==(const Reading&) const = default;
};

// `revision` is --revision, or 0. Only a Deployment heeds it.
Reading ReadStatus(const Deployment& deployment, int64_t revision);
Reading ReadStatus(const DaemonSet& set, int64_t revision);
Reading ReadStatus(const StatefulSet& set, int64_t revision);

}  // namespace truestatus::kinds
