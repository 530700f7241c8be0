#pragma once

#include <yaml.h>

#include <cstddef>
#include <string_view>

#include "decode/yaml_builder.h"

// Private to decode/: this header brings in libyaml.
namespace truestatus::decode {

// libyaml's events, one at a time.
class YamlEvents {
 public:
  YamlEvents(std::string_view text, size_t first_line);
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents();

  // Moves to the next event. False if the YAML is malformed.
  bool Next();
  tl::unexpected<Error> Failure() const;

  yaml_event_type_t type() const { return event_.type; }
  size_t line() const { return first_line_ + event_.start_mark.line; }
  Result<> PassTo(YamlBuilder& builder) const;

 private:
  std::string_view text_;
  size_t first_line_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

}  // namespace truestatus::decode
