#pragma once

#include <string_view>

#include "base/error.h"
#include "base/json_fwd.h"
#include "model/kind.h"

namespace truestatus::capture {

// The object with only the fields on the allow-list, and with its kind and apiVersion.
Result<Json> Strip(model::Kind kind, std::string_view json);

}  // namespace truestatus::capture
