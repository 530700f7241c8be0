#pragma once

#include <nlohmann/json_fwd.hpp>

namespace truestatus {

// JSON that we build or edit. Bulk input goes through decode/ instead.
using Json = nlohmann::ordered_json;

}  // namespace truestatus
