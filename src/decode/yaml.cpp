#include "decode/yaml.h"

#include "decode/value.h"
#include "decode/yaml_transcoder.h"

namespace truestatus::decode {

Result<std::vector<std::string>> YamlToJson(std::string_view text) {
  // JSON is nearly YAML, but libyaml rejects its surrogate pairs and its longest keys.
  if (Parser parser; parser.Parse(text)) return std::vector{std::string(text)};
  std::vector<std::string> documents;
  Anchors anchors;
  RETURN_IF_ERROR(TranscodeYaml(text, 1, Lists::kWhole, anchors, [&](const Piece& piece) {
    documents.emplace_back(piece.json);
    return Result<>();
  }));
  return documents;
}

}  // namespace truestatus::decode
