#pragma once

#include <cstdint>

#include "kinds/workload.h"

namespace truestatus::kinds {

struct ControllerRevision {
  static constexpr model::KindInfo kInfo{.name = "ControllerRevision",
                                         .api_version = "apps/v1",
                                         .plural = "controllerrevisions",
                                         .judged = false};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  int64_t revision = 0;
  uint64_t template_digest = 0;  // Of data.spec.template, less the key "$patch".
};

// The revision that holds the workload's present template, if the input has it.
const ControllerRevision* PresentRevision(const Workload& workload, const model::Cluster& cluster);

}  // namespace truestatus::kinds
