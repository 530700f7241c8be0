#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "kinds/controller_revision.h"
#include "kinds/workload.h"
#include "model/meta.h"
#include "status/facts.h"

namespace truestatus::kinds {

struct StatefulSetStatus {
  int32_t replicas = 0;
  int32_t ready = 0;
  std::optional<int32_t> available;  // Servers before 1.22 have none.
  int32_t current = 0;
  int32_t updated = 0;
  model::Symbol current_revision;
  model::Symbol update_revision;

  bool operator==(const StatefulSetStatus&) const = default;
};

struct StatefulSet : Workload {
  static constexpr model::KindInfo kInfo{.name = "StatefulSet",
                                         .api_version = "apps/v1",
                                         .plural = "statefulsets",
                                         .short_name = "sts",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  int32_t replicas = 1;
  int32_t first_ordinal = 0;
  Strategy strategy = Strategy::kRollingUpdate;
  bool has_rolling_update = false;  // spec.updateStrategy.rollingUpdate is present.
  std::optional<int32_t> partition;
  StatefulSetStatus status;
  bool parallel = false;  // Or else each pod waits for those before it.
};

namespace rule {
inline constexpr std::string_view kStatefulSetStatusWrong = "statefulset-status-wrong";
}  // namespace rule

// The revisions are the reported ones, unless ControllerRevisions or a finished rollout say
// otherwise.
status::Recount<StatefulSetStatus> RecountStatefulSet(const StatefulSet& set,
                                                      const status::Facts& facts);

void JudgeStatefulSet(const StatefulSet& set, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
