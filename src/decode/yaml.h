#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "decode/piece.h"

namespace truestatus::decode {

// The JSON of each anchor. It outlasts one call, so that a long list can be read in stretches.
using Anchors = std::unordered_map<std::string, std::string>;

enum class Lists : bool { kWhole, kCut };

// Turns YAML documents into JSON. Empty documents are left out. Only plain scalars that JSON
// spells alike become numbers, so that a label such as 1.10 or 007 keeps its text.
Result<> TranscodeYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                       const PieceSink& sink);

// The documents of a small YAML or JSON file, such as a kubeconfig or a manifest, each as JSON.
// An error gives the line and the cause, and quotes nothing from the file.
Result<std::vector<std::string>> YamlToJson(std::string_view text);

}  // namespace truestatus::decode
