#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "model/custom.h"

namespace truestatus::cli {

// An object as the user names it, whatever its type.
struct NamedObject {
  std::string type;  // Any of kubectl's spellings. From a manifest: "Deployment.apps".
  std::string name;  // Empty for all of the type.
  std::string ns;    // Empty unless a manifest names one.

  // The rest is only from a manifest.
  std::string where;  // "line 3 of web.yaml"
  std::string api_version;
  model::Labels labels;
  std::optional<model::KindSighting> defines;  // If it is a CRD.
};

// The objects in manifests, in their order, with Lists unwrapped. A path is a file, a folder of
// .json, .yaml and .yml files, or "-" for standard input.
Result<std::vector<NamedObject>> ReadManifests(std::span<const std::string> paths, bool recursive);

// The same of what the user's kubectl or kustomize makes of that folder.
Result<std::vector<NamedObject>> ReadKustomization(const std::string& folder);

// A manifest leaves the status out, so only of Kubernetes' own kinds is it known which have none.
bool MayHaveStatus(const NamedObject& object);

// The YAML and JSON files in the folder, sorted.
Result<std::vector<std::string>> ManifestsIn(const std::string& folder, bool recursive);

}  // namespace truestatus::cli
