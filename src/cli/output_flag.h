#pragma once

#include <cstdint>
#include <initializer_list>

#include "base/json_fwd.h"
#include "cli/command.h"

namespace truestatus::cli {

enum class Format : uint8_t { kText, kJson, kYaml, kJunit, kHtml };

// -o, --output
void AddOutputFlag(Command& command, Format& target,
                   std::initializer_list<Format> offered = {Format::kText, Format::kJson,
                                                            Format::kYaml});

// To standard output: as YAML for kYaml, else as JSON.
void PrintDocument(const Json& document, Format format);

}  // namespace truestatus::cli
