#pragma once

#include <string>

#include "base/json_fwd.h"

namespace truestatus::report {

// Block-style YAML that any YAML 1.1 or 1.2 reader takes for the same value. Ends with a newline.
std::string ToYaml(const Json& value);

}  // namespace truestatus::report
