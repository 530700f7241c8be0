#pragma once

#include <cstddef>
#include <optional>
#include <string_view>

// What one line of block YAML says, where that takes no parser to tell.
namespace truestatus::decode {

// Printable ASCII that stands for itself.
struct BareScalar {
  std::string_view text;
  bool quoted = false;
  std::string_view rest;  // Of its line.

  bool is_key() const {
    constexpr size_t kLongestKey = 1000;  // YAML looks only 1,024 characters ahead for the colon.
    return (rest == ":" || rest.starts_with(": ")) && text.size() <= kLongestKey;
  }
};

// The one that `content` starts with.
std::optional<BareScalar> ReadBareScalar(std::string_view content);

struct YamlLine {
  size_t indent = 0;
  std::string_view content;  // With neither its indentation nor its line break.

  bool is_entry() const { return content == "-" || content.starts_with("- "); }
  bool is_document_mark() const {
    return indent == 0 && (content.starts_with("---") || content.starts_with("..."));
  }
};

// Takes the first line off `text`.
YamlLine TakeYamlLine(std::string_view& text);

}  // namespace truestatus::decode
