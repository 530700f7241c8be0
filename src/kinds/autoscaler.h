#pragma once

#include <cstdint>
#include <string_view>
#include <vector>

#include "model/meta.h"

namespace truestatus::kinds {

struct HorizontalPodAutoscaler {
  static constexpr model::KindInfo kInfo{.name = "HorizontalPodAutoscaler",
                                         .api_version = "autoscaling/v2",
                                         .plural = "horizontalpodautoscalers",
                                         .short_name = "hpa",
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  model::Reference target;
  int32_t current_replicas = 0;
  int32_t desired_replicas = 0;
  model::Stamp last_scaled;
  // In autoscaling/v1, from the annotation autoscaling.alpha.kubernetes.io/conditions.
  std::vector<model::Condition> conditions;

  model::Named named() const {
    return {meta.ns, target.name.view(), target.known_kind().value_or(model::Kind())};
  }
};

namespace rule {
inline constexpr std::string_view kHpaCountStale = "hpa-count-stale";
}  // namespace rule

}  // namespace truestatus::kinds
