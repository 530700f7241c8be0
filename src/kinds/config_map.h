#pragma once

#include "model/meta.h"

namespace truestatus::kinds {

// Only its metadata is ever asked for, and only to see that it exists.
struct ConfigMap {
  static constexpr model::KindInfo kInfo{.name = "ConfigMap",
                                         .api_version = "v1",
                                         .plural = "configmaps",
                                         .short_name = "cm",
                                         .judged = false,
                                         .optional = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
};

// No other verb than `wait` knows the kind. Call it before a Cluster is made.
void RegisterConfigMap();

}  // namespace truestatus::kinds
