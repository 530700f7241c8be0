#pragma once

#include <string>
#include <string_view>

#include "model/meta.h"

namespace truestatus::kube {

// Where the API serves one kind.
struct Resource {
  std::string api_version;  // "v1", "apps/v1"
  std::string plural;
  bool namespaced = true;

  // "deployments.apps", "pods".
  std::string Name() const;
  // We never ask for the contents of these.
  bool IsMetadataOnly() const { return Name() == "configmaps" || Name() == "secrets"; }
  // An empty `ns` is all namespaces, an empty `name` the whole collection.
  std::string Path(std::string_view ns = "", std::string_view name = "",
                   std::string_view subresource = "") const;

  bool operator==(const Resource&) const = default;
};

Resource ResourceOf(model::Kind kind);
// Discovery has shown where this cluster serves a custom kind.
void ServeAt(model::Kind kind, Resource resource);
std::string PathOf(const model::ObjectKey& key, std::string_view subresource = "");

// For a path segment or a query value.
std::string PercentEncode(std::string_view text);

}  // namespace truestatus::kube
