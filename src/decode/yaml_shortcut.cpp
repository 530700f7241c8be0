#include "decode/yaml_shortcut.h"

#include <string>

#include "decode/yaml_builder.h"
#include "decode/yaml_events.h"
#include "decode/yaml_line.h"

namespace truestatus::decode {
namespace {

// Each Read starts at the current line, and returns false where libyaml must take over.
class RegularYaml {
 public:
  RegularYaml(std::string_view text, size_t first_line, YamlBuilder& builder)
      : rest_(text), builder_(builder), number_(first_line) {
    TakeLine();
  }

  bool ReadDocuments() {
    for (bool may_start = true; !ended_;) {
      if (line_.content.empty()) {
        Advance();
      } else if (line_.indent == 0 && line_.content == "---") {
        Advance();
        may_start = true;
      } else if (!std::exchange(may_start, false) || !ReadBlock()) {
        return false;
      }
    }
    return true;
  }

 private:
  // A member of a map, or an entry of a list.
  struct Element {
    YamlLine line;
    size_t number;
  };

  void TakeLine() {
    ended_ = rest_.empty();
    line_start_ = rest_.data();
    line_ = TakeYamlLine(rest_);
  }

  void Advance() {
    TakeLine();
    ++number_;
  }

  bool AtColumn(size_t column) const {
    return !ended_ && line_.indent == column && !line_.is_document_mark();
  }

  // Whether this line may belong to an element that starts in that column.
  bool Continues(size_t column) const {
    return !ended_ && (line_.indent > column || line_.content.empty());
  }

  static bool OpensBlock(const YamlLine& line) {
    if (line.is_entry()) return true;
    const std::optional<BareScalar> key = ReadBareScalar(line.content);
    return key && key->is_key();
  }

  bool ReadBlock() {
    const size_t column = line_.indent;
    const bool is_map = !line_.is_entry();
    builder_.MoveTo(number_);
    if (!AtColumn(column) || !builder_.Open(is_map)) return false;
    while (AtColumn(column) && line_.is_entry() != is_map) {
      if (!(is_map ? ReadMember() : ReadEntry())) return false;
    }
    builder_.MoveTo(number_);
    return !Continues(column) && builder_.Close();
  }

  bool ReadMember() {
    const Element member{line_, number_};
    const std::optional<BareScalar> key = ReadBareScalar(line_.content);
    if (!key || !key->is_key()) return false;
    const auto add_key = [&] { return builder_.Scalar(key->text, !key->quoted).has_value(); };
    Advance();
    if (key->rest != ":") return ReadValue(member, key->rest.substr(2), add_key);
    const size_t column = member.line.indent;
    const bool nests = Continues(column) ? OpensBlock(line_) : AtColumn(column) && line_.is_entry();
    return nests ? add_key() && ReadBlock() : Delegate(member);
  }

  bool ReadEntry() {
    const Element entry{line_, number_};
    const YamlLine inner{line_.indent + 2, line_.content.substr(line_.content == "-" ? 1 : 2)};
    if (OpensBlock(inner)) {
      line_ = inner;
      return ReadBlock();
    }
    Advance();
    return ReadValue(entry, inner.content, [] { return true; });
  }

  // The element's first line has been passed, and ends with `value`.
  bool ReadValue(const Element& element, std::string_view value, const auto& add_key) {
    if (Continues(element.line.indent)) return Delegate(element);
    builder_.MoveTo(element.number);
    if (value == "{}" || value == "[]") {
      return add_key() && builder_.Open(value == "{}") && builder_.Close();
    }
    const std::optional<BareScalar> scalar = ReadBareScalar(value);
    if (!scalar || !scalar->rest.empty()) return Delegate(element);
    return add_key() && builder_.Scalar(scalar->text, !scalar->quoted);
  }

  // Has libyaml read the element's lines as a document, whose only element it then is.
  bool Delegate(const Element& element) {
    while (Continues(element.line.indent)) Advance();
    excerpt_.assign(element.line.indent, ' ').append(element.line.content.data(), line_start_);
    YamlEvents events(excerpt_, element.number);
    const auto next_is = [&](yaml_event_type_t type) {
      return events.Next() && events.type() == type;
    };
    const bool is_map = !element.line.is_entry();
    if (!next_is(YAML_STREAM_START_EVENT) || !next_is(YAML_DOCUMENT_START_EVENT) ||
        !next_is(is_map ? YAML_MAPPING_START_EVENT : YAML_SEQUENCE_START_EVENT)) {
      return false;
    }
    const yaml_event_type_t end = is_map ? YAML_MAPPING_END_EVENT : YAML_SEQUENCE_END_EVENT;
    for (const size_t depth = builder_.depth(); events.Next();) {
      if (events.type() == end && builder_.depth() == depth) {
        // The lines differ if libyaml saw a break that was not "\n", which may hide any layout.
        return next_is(YAML_DOCUMENT_END_EVENT) && next_is(YAML_STREAM_END_EVENT) &&
               events.line() == number_;
      }
      if (!events.PassTo(builder_)) break;
    }
    return false;
  }

  std::string_view rest_;
  YamlBuilder& builder_;
  YamlLine line_;
  const char* line_start_ = nullptr;
  size_t number_;
  bool ended_ = false;
  std::string excerpt_;
};

}  // namespace

bool TranscodeRegularYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                          const PieceSink& sink) {
  YamlBuilder builder(lists, anchors, sink);
  return text.ends_with('\n') && RegularYaml(text, first_line, builder).ReadDocuments();
}

}  // namespace truestatus::decode
