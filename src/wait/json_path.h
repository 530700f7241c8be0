#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/json_fwd.h"

namespace truestatus::wait {

// kubectl's JSONPath, as far as it picks fields: .a, ['a'], [0], [-1], [*], ..a and [?(@.a=="b")].
class JsonPathQuery {
 public:
  // The braces and the first dot may be left out. It fails with only a cause.
  static Result<JsonPathQuery> Parse(std::string_view text);

  // Each value that it finds, as text. A map or a list is given as JSON.
  std::vector<std::string> Find(const Json& object) const;
  // The name of its first field: "status".
  std::string_view root() const;

 private:
  struct Step {
    enum Type : uint8_t { kField, kIndex, kEach, kDescend, kFilter };

    Type type = kField;
    std::string text;  // The name, the index, or what a filter compares with.
    std::string op;    // Empty if a filter only asks that its field be there.
    std::vector<Step> within;
  };

  static Result<Step> ParseBracket(std::string_view inside);
  static void Apply(const Step& step, const Json& value, std::vector<const Json*>& found);

  std::vector<Step> steps_;
};

// The position of the first of `marks` that is outside quotes and brackets, or npos.
size_t FindOutsideBrackets(std::string_view text, std::string_view marks);

// Without the quotes around it, if it has any.
std::string_view Unquoted(std::string_view text);

}  // namespace truestatus::wait
