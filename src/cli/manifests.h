#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "verify/scope.h"

namespace truestatus::cli {

struct ManifestObject {
  std::string api_version;
  std::string kind;
  std::string name;
  std::string ns;
};

// The objects in manifests, in their order, with Lists unwrapped. A path is a file, a folder of
// .json, .yaml and .yml files, or "-" for standard input.
Result<std::vector<ManifestObject>> ReadManifestObjects(std::span<const std::string> paths,
                                                        bool recursive);

// Those of them that have a status, as a scope's `targets` and `unjudged`. It fails if there is no
// target.
Result<verify::Scope> ReadManifests(std::span<const std::string> paths, bool recursive);

}  // namespace truestatus::cli
