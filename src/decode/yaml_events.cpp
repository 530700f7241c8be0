#include "decode/yaml_events.h"

#include <fmt/core.h>

#include <algorithm>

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

}  // namespace

YamlEvents::YamlEvents(std::string_view text, size_t first_line)
    : text_(text.empty() ? "" : text), first_line_(first_line) {
  yaml_parser_initialize(&parser_);
  yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                               text_.size());
}

YamlEvents::~YamlEvents() {
  yaml_event_delete(&event_);
  yaml_parser_delete(&parser_);
}

bool YamlEvents::Next() {
  yaml_event_delete(&event_);
  return yaml_parser_parse(&parser_, &event_) != 0;
}

tl::unexpected<Error> YamlEvents::Failure() const {
  const auto line = parser_.error == YAML_READER_ERROR
                        ? std::ranges::count(text_.substr(0, parser_.problem_offset), '\n')
                        : parser_.problem_mark.line;
  const char* const problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
  return MalformedAt(first_line_ + line, fmt::format("the YAML is malformed: {}", problem));
}

Result<> YamlEvents::PassTo(YamlBuilder& builder) const {
  builder.MoveTo(line());
  switch (event_.type) {
    case YAML_SCALAR_EVENT:
      return PassScalar(event_, builder);
    case YAML_ALIAS_EVENT:
      return builder.Alias(AsText(event_.data.alias.anchor));
    case YAML_MAPPING_START_EVENT:
      return builder.Open(true, AsText(event_.data.mapping_start.anchor));
    case YAML_SEQUENCE_START_EVENT:
      return builder.Open(false, AsText(event_.data.sequence_start.anchor));
    case YAML_MAPPING_END_EVENT:
    case YAML_SEQUENCE_END_EVENT:
      return builder.Close();
    default:
      return {};
  }
}

}  // namespace truestatus::decode
