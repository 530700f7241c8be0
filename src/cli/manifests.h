#pragma once

#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "verify/scope.h"

namespace truestatus::cli {

// The objects that manifests name, in their order, less those that have no status to judge.
// A path is a file, a folder of .json, .yaml and .yml files, or "-" for standard input.
Result<std::vector<verify::Target>> ReadManifests(std::span<const std::string> paths,
                                                  bool recursive);

}  // namespace truestatus::cli
