#pragma once

#include <cstddef>
#include <string_view>

#include "decode/piece.h"
#include "decode/yaml_transcoder.h"

namespace truestatus::decode {

// Does what TranscodeYaml does, several times faster, for YAML that is laid out as kubectl prints
// it. It follows the indentation itself, and has libyaml read each value that is more than one line
// of bare ASCII. False for any other layout and for malformed YAML: discard what `anchors` and
// `sink` were given, and call TranscodeYaml.
bool TranscodeRegularYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                          const PieceSink& sink);

}  // namespace truestatus::decode
