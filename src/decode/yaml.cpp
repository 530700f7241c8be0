#include "decode/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <memory>

#include "decode/value.h"
#include "decode/yaml_builder.h"

namespace truestatus::decode {
namespace {

std::string_view AsText(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

Result<> PassScalar(const yaml_event_t& event, YamlBuilder& builder) {
  const auto& scalar = event.data.scalar;
  const std::string_view tag = AsText(scalar.tag);
  const bool typed = tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                                 : tag.ends_with(":int") || tag.ends_with(":bool") ||
                                       tag.ends_with(":null") || tag.ends_with(":float");
  return builder.Scalar({reinterpret_cast<const char*>(scalar.value), scalar.length}, typed,
                        AsText(scalar.anchor));
}

Result<> PassEvent(const yaml_event_t& event, YamlBuilder& builder) {
  switch (event.type) {
    case YAML_SCALAR_EVENT:
      return PassScalar(event, builder);
    case YAML_ALIAS_EVENT:
      return builder.Alias(AsText(event.data.alias.anchor));
    case YAML_MAPPING_START_EVENT:
      return builder.Open(true, AsText(event.data.mapping_start.anchor));
    case YAML_SEQUENCE_START_EVENT:
      return builder.Open(false, AsText(event.data.sequence_start.anchor));
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      return builder.Close();
    default:
      return {};
  }
}

size_t LinesBeforeFault(const yaml_parser_t& parser, std::string_view text) {
  if (parser.error == YAML_READER_ERROR) {
    return static_cast<size_t>(std::ranges::count(text.substr(0, parser.problem_offset), '\n'));
  }
  // A key with no colon shows only on the line after it.
  const bool in_key =
      parser.context != nullptr && std::string_view(parser.context).ends_with("key");
  return in_key ? parser.context_mark.line : parser.problem_mark.line;
}

}  // namespace

Result<> TranscodeYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                       const PieceSink& sink) {
  if (text.empty()) return {};
  yaml_parser_t parser;
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, void (*)(yaml_parser_t*)> owner(&parser, yaml_parser_delete);
  yaml_parser_set_input_string(&parser, reinterpret_cast<const unsigned char*>(text.data()),
                               text.size());
  YamlBuilder builder(lists, anchors, sink);
  for (yaml_event_t event; yaml_parser_parse(&parser, &event) != 0;) {
    if (event.type == YAML_STREAM_END_EVENT) return {};
    builder.MoveTo(first_line + event.start_mark.line);
    const Result<> passed = PassEvent(event, builder);
    yaml_event_delete(&event);
    RETURN_IF_ERROR(passed);
  }
  return MalformedAt(first_line + LinesBeforeFault(parser, text),
                     fmt::format("the YAML is malformed: {}",
                                 parser.problem != nullptr ? parser.problem : "out of memory"));
}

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
