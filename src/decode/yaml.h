#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"

namespace truestatus::decode {

// The documents of a small YAML or JSON file, such as a kubeconfig or a manifest, each as JSON.
// An error gives the line and the cause, and quotes nothing from the file.
Result<std::vector<std::string>> YamlToJson(std::string_view text);

}  // namespace truestatus::decode
