#pragma once

#include <cstdint>
#include <string_view>

#include "base/error.h"

namespace truestatus::decode {

// A template that has this member, with 16 hex digits, has that digest whatever else it holds.
inline constexpr std::string_view kDigestKey = "truestatus/digest";

// kinds::PodTemplate::digest of a template's JSON text.
Result<uint64_t> TemplateDigest(std::string_view template_json);

}  // namespace truestatus::decode
