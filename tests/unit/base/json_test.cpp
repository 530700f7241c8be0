#include "base/json.h"

#include <gtest/gtest.h>

namespace truestatus {
namespace {

TEST(JsonTest, AValueOfAnotherShapeReadsAsAbsent) {
  const Json value = ParseJson(R"({"a": {"b": 7}, "c": "text"})").value();
  EXPECT_EQ(IntegerAt(value, {"a", "b"}), 7);
  EXPECT_EQ(StringAt(value, {"a", "b"}), "");
  EXPECT_EQ(IntegerAt(value, {"c", "d"}, -1), -1);
  EXPECT_TRUE(ArrayAt(value, {"a"}).empty());
}

TEST(JsonTest, RefusesMalformedAndBottomlessText) {
  EXPECT_FALSE(ParseJson("{\"a\":"));
  EXPECT_FALSE(ParseJson(std::string(5000, '[') + std::string(5000, ']')));
}

}  // namespace
}  // namespace truestatus
