// Whatever YAML the shortcut accepts, libyaml must accept too, and read alike.
#include <string>

#include "decode/yaml_shortcut.h"
#include "require.h"

namespace truestatus::fuzz {
namespace {

decode::PieceSink Into(std::string& transcript) {
  return [&](const decode::Piece& piece) {
    transcript += std::to_string(static_cast<int>(piece.part)) + "@" + std::to_string(piece.line);
    transcript.append(piece.json).push_back('\n');
    return Result<>();
  };
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view text = Bytes(data, size);
  std::string fast;
  decode::Anchors fast_anchors;
  if (!decode::TranscodeRegularYaml(text, 1, decode::Lists::kCut, fast_anchors, Into(fast))) {
    return 0;
  }
  std::string slow;
  decode::Anchors slow_anchors;
  Require(
      decode::TranscodeYaml(text, 1, decode::Lists::kCut, slow_anchors, Into(slow)).has_value());
  Require(fast == slow && fast_anchors == slow_anchors);
  return 0;
}

}  // namespace truestatus::fuzz
