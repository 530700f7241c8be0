#include "decode/value.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>
#include <utility>

#include "decode/piece.h"

namespace truestatus::decode {
namespace {

bool IsExactInteger(double number) {
  return std::abs(number) < 9e15 && number == std::trunc(number);
}

// Keys are short, so a call of memcmp would cost more than its work.
bool SameKey(std::string_view one, std::string_view other) {
  constexpr size_t kWord = 4;
  if (one.size() != other.size() || one.size() < kWord) return one == other;
  const auto same_at = [&](size_t at) { return std::memcmp(&one[at], &other[at], kWord) == 0; };
  for (size_t at = 0; at + kWord < one.size(); at += kWord) {
    if (!same_at(at)) return false;
  }
  return same_at(one.size() - kWord);
}

std::string ParseFailure(simdjson::error_code code) {
  switch (code) {
    case simdjson::DEPTH_ERROR:
      return TooDeep();
    case simdjson::UTF8_ERROR:
      return "the text is not valid UTF-8";
    case simdjson::EMPTY:
      return "there is no data";
    case simdjson::NUMBER_ERROR:
      return "the JSON holds a malformed or oversized number";
    case simdjson::UNESCAPED_CHARS:
      return "a JSON string holds a raw line break or control character";
    default:
      return "the JSON is malformed";
  }
}

}  // namespace

// The hottest function of the decoding. Without flatten, each of simdjson's steps is a call.
[[gnu::flatten]] Value Value::Peek(std::string_view key) const {
  if (is_object()) {
    const simdjson::dom::object members = element_.get_object().value_unsafe();
    for (auto member = members.begin(), end = members.end(); member != end; ++member) {
      if (SameKey(member.key(), key)) return {member.value(), key, *reading_};
    }
  }
  return {key, *reading_};
}

void Value::Reject(std::string_view expected) const {
  if (!reading_->fault.empty()) return;
  reading_->fault = fmt::format("'{}' should be {}", key_.substr(0, 80), expected);
}

std::string_view Value::Spelled() const {
  if (!*this) return {};
  if (type_ == Type::BOOL) return element_.get_bool().value_unsafe() ? "true" : "false";
  if (is_object() || is_array()) {
    Reject("text");
    return {};
  }
  if (type_ != Type::DOUBLE) return reading_->spelled.emplace_front(Json());
  const double number = element_.get_double().value_unsafe();
  return reading_->spelled.emplace_front(IsExactInteger(number) ? fmt::format("{:.1f}", number)
                                                                : fmt::format("{}", number));
}

model::Symbol Value::Message() const {
  constexpr size_t kLongest = 500;
  const std::string_view text = Text();
  if (text.size() <= kLongest) return model::Symbol(text);
  size_t cut = kLongest;
  while ((static_cast<unsigned char>(text[cut]) & 0xC0U) == 0x80) --cut;  // In mid-character.
  return model::Symbol(std::string(text.substr(0, cut)) + "...");
}

bool Value::Flag(bool fallback) const {
  return Expect(Type::BOOL, "true or false") ? element_.get_bool().value_unsafe() : fallback;
}

std::optional<int64_t> Value::Whole() const {
  if (type_ == Type::INT64) return element_.get_int64().value_unsafe();
  if (type_ == Type::DOUBLE) {
    const double number = element_.get_double().value_unsafe();
    if (IsExactInteger(number)) return static_cast<int64_t>(number);
  }
  if (*this) Reject("a whole number");
  return std::nullopt;
}

std::optional<int32_t> Value::OptionalCount() const {
  const std::optional<int64_t> number = Whole();
  if (!number) return std::nullopt;
  if (std::in_range<int32_t>(*number)) return static_cast<int32_t>(*number);
  Reject("a whole number of 32 bits");
  return std::nullopt;
}

model::Stamp Value::When() const {
  const std::string_view text = Text();
  if (text.empty()) return {};
  if (const std::optional<Time> time = ParseTime(text)) return *time;
  if (!model::IsRedacted(text)) Reject("a time such as 2026-03-01T10:00:00Z");
  return {};
}

size_t Value::size() const {
  if (is_array()) return element_.get_array().value_unsafe().size();
  return is_object() ? element_.get_object().value_unsafe().size() : 0;
}

std::string Value::Json() const { return *this ? simdjson::minify(element_) : "null"; }

Parser::Parser() {
  // A failure shows again when there is something to parse.
  [[maybe_unused]] const auto code = parser_.allocate(1024, kDeepestNesting);
}

Result<Value> Parser::Parse(std::string_view json, size_t slack) {
  reading_.fault.clear();
  reading_.spelled.clear();
  if (slack < simdjson::SIMDJSON_PADDING) {
    padded_.resize(std::max(padded_.size(), json.size() + simdjson::SIMDJSON_PADDING));
    json = {padded_.data(), json.copy(padded_.data(), json.size())};
  }
  simdjson::dom::element root;
  if (const auto code = parser_.parse(json.data(), json.size(), false).get(root)) {
    return Malformed(ParseFailure(code));
  }
  return Value(root, "the document", reading_);
}

}  // namespace truestatus::decode
