#include "decode/json_cutter.h"

#include <optional>
#include <utility>

namespace truestatus::decode {
namespace {

constexpr std::string_view kJsonSpace = " \t\r\n";

// Takes `suffix`, and any space after it, off the end of `text`.
bool TakeBack(std::string_view& text, std::string_view suffix) {
  const std::string_view trimmed = text.substr(0, text.find_last_not_of(kJsonSpace) + 1);
  if (!trimmed.ends_with(suffix)) return false;
  text = trimmed.substr(0, trimmed.size() - suffix.size());
  return true;
}

// If `members` ends in `"items":`, the length of what comes before that member.
std::optional<size_t> BeforeItemsKey(std::string_view members) {
  if (!TakeBack(members, ":") || !TakeBack(members, "\"items\"")) return std::nullopt;
  if (TakeBack(members, ",")) return members.size();
  return TakeBack(members, "{") ? std::optional(members.size() + 1) : std::nullopt;
}

}  // namespace

JsonCutter::JsonCutter(PieceSink sink, size_t first_line)
    : sink_(std::move(sink)), first_line_(first_line) {}

Result<size_t> JsonCutter::Feed(std::string_view bytes) {
  size_t at = 0;
  while (at < bytes.size() && !ended()) {
    if (nesting_.depth == 0) RETURN_IF_ERROR(Step(bytes[at++]));
    if (nesting_.depth > 0) {
      const Result<size_t> taken = FeedNested(bytes, at);
      RETURN_IF_ERROR(taken);
      at += *taken;
    }
    if (held_.size() > kLargestObject) return TooLarge(held_line_);
  }
  return at;
}

Result<> JsonCutter::Finish() const {
  if (place_ == Place::kStart) return Malformed("there is no data");
  if (!ended()) return MalformedAt(line(), "the JSON is cut off");
  return {};
}

Result<size_t> JsonCutter::FeedNested(std::string_view bytes, size_t at) {
  const size_t taken = SkipNested(bytes.substr(at), nesting_);
  const bool ends_item = nesting_.depth == 0 && place_ == Place::kAfterItem;
  // Most items lie whole among these bytes, with only their bracket held, and need no copy.
  if (ends_item && at > 0 && taken < kLargestObject) {
    const size_t slack = bytes.size() - at - taken;
    RETURN_IF_ERROR(sink_({Part::kItem, bytes.substr(at - 1, taken + 1), held_line_, slack}));
    return taken;
  }
  held_.append(bytes.substr(at, taken));
  if (ends_item) RETURN_IF_ERROR(EmitHeld(Part::kItem));
  return taken;
}

Result<> JsonCutter::Step(char byte) {
  if (byte == '\n') ++nesting_.newlines;
  if (nesting_.in_string) {
    held_.push_back(byte);
    nesting_.in_string = nesting_.escaped || byte != '"';
    nesting_.escaped = !nesting_.escaped && byte == '\\';
    return {};
  }
  if (place_ == Place::kMembers) return StepInMembers(byte);
  if (kJsonSpace.find(byte) != std::string_view::npos) return {};
  if (place_ != Place::kStart) return StepInList(byte);
  if (byte != '{' && byte != '[') return MalformedAt(line(), "it is not a JSON object");
  held_ = "{";
  held_line_ = line();
  place_ = Place::kMembers;
  bare_array_ = byte == '[';
  return bare_array_ ? StartList(1) : Result<>();
}

Result<> JsonCutter::StepInMembers(char byte) {
  if (byte == '[' && !had_items_) {
    if (const std::optional<size_t> end = BeforeItemsKey(held_)) return StartList(*end);
  }
  held_.push_back(byte);
  nesting_.in_string = byte == '"';
  if (byte == '{' || byte == '[') nesting_.depth = 1;
  if (byte != '}' && byte != ']') return {};
  place_ = Place::kEnded;
  return EmitHeld(had_items_ ? Part::kListEnd : Part::kWhole);
}

Result<> JsonCutter::StepInList(char byte) {
  if (byte == ']' && place_ != Place::kNextItem) {
    // The placeholder makes what follows the list a whole object, comma and all.
    held_ = R"({"items":[])";
    held_line_ = line();
    place_ = Place::kMembers;
    return bare_array_ ? StepInMembers('}') : Result<>();
  }
  if (place_ == Place::kAfterItem) {
    place_ = Place::kNextItem;
    return byte == ',' ? Result<>() : MalformedAt(line(), "',' or ']' should follow a list item");
  }
  if (byte != '{' && byte != '[') return MalformedAt(line(), "a list item is no JSON object");
  place_ = Place::kAfterItem;
  held_.assign(1, byte);
  held_line_ = line();
  nesting_.depth = 1;
  return {};
}

Result<> JsonCutter::StartList(size_t members_end) {
  had_items_ = true;
  place_ = Place::kFirstItem;
  held_.resize(members_end);
  held_.push_back('}');
  return EmitHeld(Part::kListStart);
}

Result<> JsonCutter::EmitHeld(Part part) {
  if (held_.size() > kLargestObject) return TooLarge(held_line_);
  return sink_({part, held_, held_line_});
}

}  // namespace truestatus::decode
