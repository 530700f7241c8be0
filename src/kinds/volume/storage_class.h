#pragma once

#include "model/meta.h"

namespace truestatus::kinds {

// No status rests on it, but whether a claim can ever be bound does.
struct StorageClass {
  static constexpr model::KindInfo kInfo{.name = "StorageClass",
                                         .api_version = "storage.k8s.io/v1",
                                         .plural = "storageclasses",
                                         .short_name = "sc",
                                         .namespaced = false,
                                         .judged = false,
                                         .optional = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  bool waits_for_consumer = false;
};

}  // namespace truestatus::kinds
