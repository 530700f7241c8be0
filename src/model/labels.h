#pragma once

#include <cstdint>
#include <initializer_list>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "model/symbol.h"

namespace truestatus::model {

using Label = std::pair<std::string_view, std::string_view>;

// A map of strings, stored as one Symbol, so that all the pods of a workload share it.
class Labels {
 public:
  class Iterator {
   public:
    explicit Iterator(std::string_view rest) : rest_(rest) { ++*this; }
    const Label& operator*() const { return current_; }
    Iterator& operator++();
    bool operator==(std::nullptr_t /*end*/) const { return ended_; }

   private:
    std::string_view rest_;
    Label current_;
    bool ended_ = false;
  };

  Labels() = default;
  explicit Labels(std::span<Label> pairs);  // Sorts `pairs`.
  Labels(std::initializer_list<Label> pairs);

  std::optional<std::string_view> Find(std::string_view key) const;
  std::string_view operator[](std::string_view key) const { return Find(key).value_or(""); }
  bool Includes(const Labels& subset) const;
  bool empty() const { return packed_.empty(); }
  uint32_t id() const { return packed_.id(); }
  bool redacted() const { return IsRedacted(packed_.view()); }

  Iterator begin() const { return Iterator(packed_.view()); }
  static std::nullptr_t end() { return nullptr; }
  bool operator==(const Labels&) const = default;

 private:
  Symbol packed_;  // Key, NUL, value, NUL, in the order of the keys.
};

enum class Operator : uint8_t { kIn, kNotIn, kExists, kDoesNotExist, kGt, kLt, kMalformed };

struct Requirement {
  Symbol key;
  Operator op = Operator::kMalformed;
  std::vector<Symbol> values;

  // `value` is that of the label named `key`, if there is one.
  bool HoldsFor(std::optional<std::string_view> value) const;
  bool operator==(const Requirement&) const = default;
};

struct Selector {
  Labels match_labels;
  std::vector<Requirement> expressions;
  bool absent = false;  // An absent selector matches nothing; an empty one, everything.

  bool Matches(const Labels& labels) const;
  bool redacted() const;
  // In the syntax of `kubectl -l`.
  std::string str() const;
  bool operator==(const Selector&) const = default;
};

}  // namespace truestatus::model
