#include "decode/yaml.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <memory>

#include "base/json.h"
#include "decode/value.h"

namespace truestatus::decode {
namespace {

std::string_view AsText(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

bool NeedsEscape(char byte) {
  return byte == '"' || byte == '\\' || static_cast<unsigned char>(byte) < 0x20;
}

// "42", "-1" or "3.0", but not "007", "1.10" or "1e3".
bool KeepsItsTextAsNumber(std::string_view text) {
  constexpr size_t kMostDigits = 15;
  if (text.ends_with(".0")) text.remove_suffix(2);
  if (text == "0") return true;
  if (text.starts_with('-')) text.remove_prefix(1);
  return !text.empty() && text.size() <= kMostDigits && text.front() != '0' &&
         std::ranges::all_of(text, [](char digit) { return digit >= '0' && digit <= '9'; });
}

void AppendJsonString(std::string_view text, std::string& json) {
  json.push_back('"');
  for (;;) {
    const auto plain = static_cast<size_t>(std::ranges::find_if(text, NeedsEscape) - text.begin());
    json.append(text.substr(0, plain));
    if (plain == text.size()) break;
    const char byte = text[plain];
    if (byte == '"' || byte == '\\' || byte == '\n') {
      json.append({'\\', byte == '\n' ? 'n' : byte});
    } else {
      json.append(fmt::format("\\u{:04x}", static_cast<int>(byte)));
    }
    text.remove_prefix(plain + 1);
  }
  json.push_back('"');
}

// An unquoted scalar, as the null, boolean, number or string that it stands for.
void AppendPlainScalar(std::string_view text, std::string& json) {
  if (text.empty() || text == "null" || text == "~" || text == "Null" || text == "NULL") {
    json.append("null");
  } else if (text == "true" || text == "True" || text == "TRUE") {
    json.append("true");
  } else if (text == "false" || text == "False" || text == "FALSE") {
    json.append("false");
  } else if (KeepsItsTextAsNumber(text)) {
    json.append(text);
  } else {
    AppendJsonString(text, json);
  }
}

// Applies the key "<<", whose maps fill in what `json` does not set itself.
std::optional<std::string> Merged(std::string_view json) {
  std::optional<Json> map = ParseJson(json);
  if (!map) return std::nullopt;
  Json sources = At(*map, {"<<"});
  map->erase("<<");
  if (!sources.is_array()) sources = Json::array({std::move(sources)});
  for (const Json& source : sources) {
    if (!source.is_object()) return std::nullopt;
    for (const auto& [key, value] : source.items()) map->emplace(key, Json(value));
  }
  return DumpJson(*map);
}

// Turns libyaml's events into pieces of JSON.
class YamlBuilder {
 public:
  YamlBuilder(Lists lists, Anchors& anchors, const PieceSink& sink)
      : lists_(lists), anchors_(anchors), sink_(sink) {}

  Result<> Take(const yaml_event_t& event, size_t line) {
    line_ = line;
    switch (event.type) {
      case YAML_SCALAR_EVENT:
        return Scalar(event);
      case YAML_ALIAS_EVENT:
        return Alias(AsText(event.data.alias.anchor));
      case YAML_MAPPING_START_EVENT:
        return Open(true, AsText(event.data.mapping_start.anchor));
      case YAML_SEQUENCE_START_EVENT:
        return Open(false, AsText(event.data.sequence_start.anchor));
      case YAML_MAPPING_END_EVENT:
      case YAML_SEQUENCE_END_EVENT:
        return Close();
      default:
        return {};
    }
  }

 private:
  struct Level {
    bool is_map = false;
    bool is_cut = false;  // Its elements are items, each a piece of its own.
    bool merges = false;
    size_t start = 0;  // In json_.
    size_t nodes = 0;
    std::string anchor;
  };

  Result<> Scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const std::string_view tag = AsText(scalar.tag);
    const bool typed = tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                                   : tag.ends_with(":int") || tag.ends_with(":bool") ||
                                         tag.ends_with(":null") || tag.ends_with(":float");
    const bool is_key = AtKey();
    StartNode();
    const size_t start = json_.size();
    (typed && !is_key ? AppendPlainScalar : AppendJsonString)(text, json_);
    if (is_key && typed && text == "<<") levels_.back().merges = true;
    // YAML takes it for a letter, and so misplaces the key without a word.
    if (is_key && typed && text.starts_with("\u00A0")) {
      return MalformedAt(line_, "a key starts with a no-break space");
    }
    return EndNode(start, AsText(scalar.anchor));
  }

  Result<> Alias(std::string_view name) {
    const auto found = anchors_.find(std::string(name));
    if (found == anchors_.end()) return MalformedAt(line_, "an alias has no anchor");
    if (AtKey() && !found->second.starts_with('"')) return MalformedAt(line_, "a key is not text");
    RETURN_IF_ERROR(Spend(found->second.size()));
    StartNode();
    json_.append(found->second);
    return EndNode(json_.size(), "");
  }

  Result<> Open(bool is_map, std::string_view anchor) {
    if (AtKey()) return MalformedAt(line_, "a key is not text");
    if (levels_.size() >= kDeepestNesting) return MalformedAt(line_, TooDeep());
    StartNode();
    if (!is_map && lists_ == Lists::kCut && AtItems()) {
      json_.append(levels_.empty() ? "{}" : "[]}");
      levels_.push_back({.is_cut = true});
      had_items_ = true;
      return Emit(Part::kListStart);
    }
    levels_.push_back({.is_map = is_map, .start = json_.size(), .anchor = std::string(anchor)});
    json_.push_back(is_map ? '{' : '[');
    return {};
  }

  Result<> Close() {
    const Level level = std::move(levels_.back());
    levels_.pop_back();
    if (level.is_cut) {
      json_ = levels_.empty() ? "{}" : R"({"items":[])";
      piece_line_ = line_;
      return EndNode(0, "");
    }
    json_.push_back(level.is_map ? '}' : ']');
    if (level.merges) RETURN_IF_ERROR(Merge(level.start));
    return EndNode(level.start, level.anchor);
  }

  bool AtKey() const {
    return !levels_.empty() && levels_.back().is_map && levels_.back().nodes % 2 == 0;
  }

  bool AtItems() const {
    return levels_.empty() || (levels_.size() == 1 && !had_items_ &&
                               (json_ == R"({"items":)" || json_.ends_with(R"(,"items":)")));
  }

  void StartNode() {
    if (levels_.empty() || levels_.back().is_cut) {
      json_.clear();
      piece_line_ = line_;
      if (levels_.empty()) had_items_ = false;
    } else if (Level& level = levels_.back(); level.nodes++ > 0) {
      json_.push_back(level.is_map && level.nodes % 2 == 0 ? ':' : ',');
    }
  }

  Result<> EndNode(size_t start, std::string_view anchor) {
    if (json_.size() > kLargestObject) return TooLarge(piece_line_);
    if (!anchor.empty()) {
      RETURN_IF_ERROR(Spend(json_.size() - start));
      anchors_[std::string(anchor)] = json_.substr(start);
    }
    if (!levels_.empty()) return levels_.back().is_cut ? Emit(Part::kItem) : Result<>();
    return json_ == "null" ? Result<>() : Emit(had_items_ ? Part::kListEnd : Part::kWhole);
  }

  Result<> Merge(size_t start) {
    constexpr size_t kLargestMerged = 256 << 10U;  // Json searches its keys one by one.
    RETURN_IF_ERROR(Spend(json_.size() - start));
    const std::string_view map = std::string_view(json_).substr(start);
    const auto merged = map.size() <= kLargestMerged ? Merged(map) : std::nullopt;
    if (!merged) return MalformedAt(line_, "'<<' can only merge maps, of 256 KiB in all");
    json_.replace(start, std::string::npos, *merged);
    return {};
  }

  Result<> Spend(size_t bytes) {
    if (bytes > allowance_) {
      return MalformedAt(line_, fmt::format("YAML aliases expand past the limit of {} MiB",
                                            kAliasAllowance / kMebibyte));
    }
    allowance_ -= bytes;
    return {};
  }

  Result<> Emit(Part part) const { return sink_({part, json_, piece_line_}); }

  Lists lists_;
  Anchors& anchors_;
  const PieceSink& sink_;
  std::string json_;
  std::vector<Level> levels_;
  size_t line_ = 0;
  size_t piece_line_ = 0;
  size_t allowance_ = kAliasAllowance;
  bool had_items_ = false;
};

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
    const Result<> passed = builder.Take(event, first_line + event.start_mark.line);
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
