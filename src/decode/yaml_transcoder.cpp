#include "decode/yaml_transcoder.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <vector>

#include "base/json.h"
#include "decode/bounds.h"
#include "decode/yaml_scalar.h"

namespace truestatus::decode {
namespace {

std::string_view AsText(const yaml_char_t* text) {
  return text == nullptr ? std::string_view() : reinterpret_cast<const char*>(text);
}

// libyaml's events, one at a time.
class YamlEvents {
 public:
  explicit YamlEvents(std::string_view text) : text_(text.empty() ? "" : text) {
    yaml_parser_initialize(&parser_);
    yaml_parser_set_input_string(&parser_, reinterpret_cast<const unsigned char*>(text_.data()),
                                 text_.size());
  }
  YamlEvents(const YamlEvents&) = delete;
  YamlEvents& operator=(const YamlEvents&) = delete;
  ~YamlEvents() {
    yaml_event_delete(&event_);
    yaml_parser_delete(&parser_);
  }

  // Null if the YAML is malformed.
  const yaml_event_t* Next() {
    yaml_event_delete(&event_);
    return yaml_parser_parse(&parser_, &event_) != 0 ? &event_ : nullptr;
  }

  tl::unexpected<Error> Failure(size_t first_line) const {
    const auto line = parser_.error == YAML_READER_ERROR
                          ? std::ranges::count(text_.substr(0, parser_.problem_offset), '\n')
                          : parser_.problem_mark.line;
    const char* const problem = parser_.problem != nullptr ? parser_.problem : "out of memory";
    return MalformedAt(first_line + line, fmt::format("the YAML is malformed: {}", problem));
  }

 private:
  std::string_view text_;
  yaml_parser_t parser_{};
  yaml_event_t event_{};
};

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

class Transcoder {
 public:
  Transcoder(Lists lists, Anchors& anchors, const PieceSink& sink)
      : lists_(lists), anchors_(anchors), sink_(sink) {}

  Result<> Take(const yaml_event_t& event, size_t line) {
    line_ = line;
    if (json_.size() > kLargestObject) {
      return MalformedAt(piece_line_, fmt::format("an object is larger than the limit of {} MiB",
                                                  kLargestObject / kMebibyte));
    }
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

  bool AtKey() const {
    return !levels_.empty() && levels_.back().is_map && levels_.back().nodes % 2 == 0;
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
    if (!anchor.empty()) {
      RETURN_IF_ERROR(Spend(json_.size() - start));
      anchors_[std::string(anchor)] = json_.substr(start);
    }
    if (!levels_.empty()) return levels_.back().is_cut ? Emit(Part::kItem) : Result<>();
    return json_ == "null" ? Result<>() : Emit(had_items_ ? Part::kListEnd : Part::kWhole);
  }

  Result<> Emit(Part part) const { return sink_({part, json_, piece_line_}); }

  Result<> Spend(size_t bytes) {
    if (bytes > allowance_) {
      return MalformedAt(line_, fmt::format("YAML aliases expand past the limit of {} MiB",
                                            kAliasAllowance / kMebibyte));
    }
    allowance_ -= bytes;
    return {};
  }

  Result<> Scalar(const yaml_event_t& event) {
    const auto& scalar = event.data.scalar;
    const std::string_view text(reinterpret_cast<const char*>(scalar.value), scalar.length);
    const bool is_key = AtKey();
    const std::string_view tag = AsText(scalar.tag);
    const bool typed = tag.empty() ? scalar.style == YAML_PLAIN_SCALAR_STYLE
                                   : tag.ends_with(":int") || tag.ends_with(":bool") ||
                                         tag.ends_with(":null") || tag.ends_with(":float");
    StartNode();
    const size_t start = json_.size();
    if (typed && !is_key) {
      AppendPlainScalar(text, json_);
    } else {
      AppendJsonString(text, json_);
    }
    if (is_key && typed && text == "<<") levels_.back().merges = true;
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
    if (levels_.size() >= kDeepestNesting) {
      return MalformedAt(line_, fmt::format("the data is nested deeper than the limit of {} levels",
                                            kDeepestNesting));
    }
    StartNode();
    if (!is_map && lists_ == Lists::kCut && AtItems()) return StartList();
    levels_.push_back({.is_map = is_map, .start = json_.size(), .anchor = std::string(anchor)});
    json_.push_back(is_map ? '{' : '[');
    return {};
  }

  bool AtItems() const {
    return levels_.empty() || (levels_.size() == 1 && !had_items_ &&
                               (json_ == R"({"items":)" || json_.ends_with(R"(,"items":)")));
  }

  Result<> StartList() {
    json_.append(levels_.empty() ? "{}" : "[]}");
    levels_.push_back({.is_cut = true});
    had_items_ = true;
    return Emit(Part::kListStart);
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

  Result<> Merge(size_t start) {
    constexpr size_t kLargestMerged = 256 << 10U;  // Json searches its keys one by one.
    RETURN_IF_ERROR(Spend(json_.size() - start));
    const std::string_view map = std::string_view(json_).substr(start);
    const auto merged = map.size() <= kLargestMerged ? Merged(map) : std::nullopt;
    if (!merged) return MalformedAt(line_, "'<<' can only merge maps, of 256 KiB in all");
    json_.replace(start, std::string::npos, *merged);
    return {};
  }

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

}  // namespace

Result<> TranscodeYaml(std::string_view text, size_t first_line, Lists lists, Anchors& anchors,
                       const PieceSink& sink) {
  YamlEvents events(text);
  Transcoder transcoder(lists, anchors, sink);
  while (const yaml_event_t* event = events.Next()) {
    if (event->type == YAML_STREAM_END_EVENT) return {};
    RETURN_IF_ERROR(transcoder.Take(*event, first_line + event->start_mark.line));
  }
  return events.Failure(first_line);
}

}  // namespace truestatus::decode
