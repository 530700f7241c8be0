#pragma once

#include <optional>
#include <vector>

#include "model/meta.h"

namespace truestatus::model {

struct Namespace {
  static constexpr KindInfo kInfo{.name = "Namespace",
                                  .api_version = "v1",
                                  .plural = "namespaces",
                                  .short_name = "ns",
                                  .namespaced = false,
                                  .optional = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  bool on_openshift = false;  // It has the annotations that OpenShift gives every namespace.
  // The nodes that it admits, if an annotation says so. An empty selector admits all.
  std::optional<Selector> node_selector;
  Symbol phase;
  std::vector<Symbol> finalizers;  // Of its spec, and then of its metadata.
  std::vector<Condition> conditions;
};

}  // namespace truestatus::model
