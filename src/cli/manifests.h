#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"

namespace truestatus::cli {

// An object as the user names it, whatever its type.
struct NamedObject {
  std::string type;  // Any of kubectl's spellings. From a manifest: "Deployment.apps".
  std::string name;  // Empty for all of the type.
  std::string ns;    // Empty unless a manifest names one.
};

// The objects in manifests, in their order, with Lists unwrapped. A path is a file, a folder of
// .json, .yaml and .yml files, or "-" for standard input.
Result<std::vector<NamedObject>> ReadManifests(std::span<const std::string> paths, bool recursive);

// A manifest leaves the status out, so only of Kubernetes' own kinds is it known which have none.
bool MayHaveStatus(const NamedObject& object);

// The YAML and JSON files in the folder, sorted.
Result<std::vector<std::string>> ManifestsIn(const std::string& folder, bool recursive);

}  // namespace truestatus::cli
