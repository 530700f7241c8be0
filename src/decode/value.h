#pragma once

#include <simdjson.h>

#include <cstdint>
#include <forward_list>
#include <optional>
#include <string>
#include <string_view>
#include <type_traits>
#include <vector>

#include "base/error.h"
#include "model/stamp.h"
#include "model/symbol.h"

// Only for decode/, kinds/ and capture/: this header brings in simdjson.
namespace truestatus::decode {

// What the Values of one document share.
struct Reading {
  std::string fault;                       // The first field that had the wrong type.
  std::forward_list<std::string> spelled;  // Numbers that were asked for as text.
};

// A JSON value, or the lack of one; null counts as absent. Asking for the wrong type yields the
// default and records a fault, so code that describes fields needs no error handling of its own.
class Value {
 public:
  using Type = simdjson::dom::element_type;

  Value(simdjson::dom::element element, std::string_view key, Reading& reading)
      : element_(element), key_(key), reading_(&reading), type_(element.type()) {}

  explicit operator bool() const { return type_ != Type::NULL_VALUE; }
  bool is_object() const { return type_ == Type::OBJECT; }
  bool is_array() const { return type_ == Type::ARRAY; }
  bool is_text() const { return type_ == Type::STRING; }

  // The member of that name. Peek() is for values that may be anything, and records no fault.
  Value operator[](std::string_view key) const {
    return Expect(Type::OBJECT, "an object") ? Peek(key) : Value(key, *reading_);
  }
  Value Peek(std::string_view key) const;

  // Numbers and booleans are spelled out, since YAML writers may leave strings unquoted.
  std::string_view Text() const {
    return is_text() ? element_.get_string().value_unsafe() : Spelled();
  }
  std::string_view PeekText() const { return is_text() ? Text() : std::string_view(); }
  model::Symbol Name() const { return model::Symbol(Text()); }
  model::Symbol Message() const;  // Cut short.
  bool Flag(bool fallback = false) const;
  std::optional<int64_t> Whole() const;
  std::optional<int32_t> OptionalCount() const;
  int32_t Count(int32_t fallback = 0) const { return OptionalCount().value_or(fallback); }
  model::Stamp When() const;

  // How many members or elements it has.
  size_t size() const;
  std::string Json() const;
  void Reject(std::string_view expected) const;
  // The first wrongly typed field of its document since the last call; empty if none.
  std::string TakeFault() const { return std::exchange(reading_->fault, {}); }

  template <typename Visit>
  void ForEach(Visit visit) const {
    if (!Expect(Type::ARRAY, "a list")) return;
    const simdjson::dom::array elements = element_.get_array().value_unsafe();
    for (const simdjson::dom::element element : elements) visit(Value(element, key_, *reading_));
  }

  template <typename Visit>
  void ForEachMember(Visit visit) const {
    if (!Expect(Type::OBJECT, "an object")) return;
    const simdjson::dom::object members = element_.get_object().value_unsafe();
    for (const auto [key, member] : members) visit(key, Value(member, key, *reading_));
  }

  // What `read` makes of each element, in a vector of just that size.
  template <typename Read>
  auto Map(Read read) const {
    std::vector<std::decay_t<std::invoke_result_t<Read, const Value&>>> results;
    results.reserve(size());
    ForEach([&](const Value& element) { results.push_back(read(element)); });
    return results;
  }

 private:
  Value(std::string_view key, Reading& reading) : key_(key), reading_(&reading) {}

  bool Expect(Type type, std::string_view name) const {
    if (type_ != type && *this) Reject(name);
    return type_ == type;
  }
  std::string_view Spelled() const;

  simdjson::dom::element element_;
  std::string_view key_;
  Reading* reading_;
  Type type_ = Type::NULL_VALUE;
};

// Validates and parses one document at a time. Its Values last until the next.
class Parser {
 public:
  Parser();

  // With enough `slack`, as a Piece has it, the text is not copied.
  Result<Value> Parse(std::string_view json, size_t slack = 0);

 private:
  simdjson::dom::parser parser_;
  std::vector<char> padded_;
  Reading reading_;
};

}  // namespace truestatus::decode
