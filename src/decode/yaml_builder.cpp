#include "decode/yaml_builder.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"

namespace truestatus::decode {
namespace {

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

}  // namespace

Result<> YamlBuilder::Scalar(std::string_view text, bool typed, std::string_view anchor) {
  const bool is_key = AtKey();
  StartNode();
  const size_t start = json_.size();
  if (typed && !is_key) {
    AppendPlainScalar(text, json_);
  } else {
    AppendJsonString(text, json_);
  }
  if (is_key && typed && text == "<<") levels_.back().merges = true;
  // YAML takes it for a letter, and so misplaces the key without a word.
  if (is_key && typed && text.starts_with("\u00A0")) {
    return MalformedAt(line_, "a key starts with a no-break space");
  }
  return EndNode(start, anchor);
}

Result<> YamlBuilder::Alias(std::string_view name) {
  const auto found = anchors_.find(std::string(name));
  if (found == anchors_.end()) return MalformedAt(line_, "an alias has no anchor");
  if (AtKey() && !found->second.starts_with('"')) return MalformedAt(line_, "a key is not text");
  RETURN_IF_ERROR(Spend(found->second.size()));
  StartNode();
  json_.append(found->second);
  return EndNode(json_.size(), "");
}

Result<> YamlBuilder::Open(bool is_map, std::string_view anchor) {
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

Result<> YamlBuilder::Close() {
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

bool YamlBuilder::AtKey() const {
  return !levels_.empty() && levels_.back().is_map && levels_.back().nodes % 2 == 0;
}

bool YamlBuilder::AtItems() const {
  return levels_.empty() || (levels_.size() == 1 && !had_items_ &&
                             (json_ == R"({"items":)" || json_.ends_with(R"(,"items":)")));
}

void YamlBuilder::StartNode() {
  if (levels_.empty() || levels_.back().is_cut) {
    json_.clear();
    piece_line_ = line_;
    if (levels_.empty()) had_items_ = false;
  } else if (Level& level = levels_.back(); level.nodes++ > 0) {
    json_.push_back(level.is_map && level.nodes % 2 == 0 ? ':' : ',');
  }
}

Result<> YamlBuilder::EndNode(size_t start, std::string_view anchor) {
  if (json_.size() > kLargestObject) {
    return MalformedAt(piece_line_, fmt::format("an object is larger than the limit of {} MiB",
                                                kLargestObject / kMebibyte));
  }
  if (!anchor.empty()) {
    RETURN_IF_ERROR(Spend(json_.size() - start));
    anchors_[std::string(anchor)] = json_.substr(start);
  }
  if (!levels_.empty()) return levels_.back().is_cut ? Emit(Part::kItem) : Result<>();
  return json_ == "null" ? Result<>() : Emit(had_items_ ? Part::kListEnd : Part::kWhole);
}

Result<> YamlBuilder::StartList() {
  json_.append(levels_.empty() ? "{}" : "[]}");
  levels_.push_back({.is_cut = true});
  had_items_ = true;
  return Emit(Part::kListStart);
}

Result<> YamlBuilder::Merge(size_t start) {
  constexpr size_t kLargestMerged = 256 << 10U;  // Json searches its keys one by one.
  RETURN_IF_ERROR(Spend(json_.size() - start));
  const std::string_view map = std::string_view(json_).substr(start);
  const auto merged = map.size() <= kLargestMerged ? Merged(map) : std::nullopt;
  if (!merged) return MalformedAt(line_, "'<<' can only merge maps, of 256 KiB in all");
  json_.replace(start, std::string::npos, *merged);
  return {};
}

Result<> YamlBuilder::Spend(size_t bytes) {
  if (bytes > allowance_) {
    return MalformedAt(line_, fmt::format("YAML aliases expand past the limit of {} MiB",
                                          kAliasAllowance / kMebibyte));
  }
  allowance_ -= bytes;
  return {};
}

}  // namespace truestatus::decode
