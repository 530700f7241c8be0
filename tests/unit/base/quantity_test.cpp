#include "base/quantity.h"

#include <gtest/gtest.h>

namespace truestatus {
namespace {

std::string Canonical(std::string_view text, bool bytes = false) {
  const std::optional<Quantity> amount = ParseQuantity(text);
  return amount ? FormatQuantity(*amount, bytes) : "invalid";
}

TEST(QuantityTest, ReadsEverySpelling) {
  const std::pair<const char*, const char*> cases[] = {
      {"1", "1"},          {"+1.5", "1500m"}, {".5", "500m"},   {"2.", "2"},
      {"-3k", "-3k"},      {"1e3", "1k"},     {"1E+3", "1k"},   {"1E", "1E"},
      {"12e-3", "12m"},    {"1Ki", "1024"},   {"0.1n", "1n"},   {"1e-99", "1n"},
      {"0e99", "0"},       {"", "invalid"},   {".", "invalid"}, {"1.2.3", "invalid"},
      {"1K", "invalid"},   {"1e", "invalid"}, {"m", "invalid"}, {"1 ", "invalid"},
      {"1e99", "invalid"}, {"inf", "invalid"}};
  for (const auto& [text, canonical] : cases) EXPECT_EQ(Canonical(text), canonical) << text;
}

TEST(QuantityTest, BytesTakeTheShorterSuffix) {
  EXPECT_EQ(Canonical("1.5Gi", true), "1536Mi");
  EXPECT_EQ(Canonical("2000M", true), "2G");
  EXPECT_EQ(Canonical("1025", true), "1025");
}

TEST(QuantityTest, IsExactWhereADoubleIsNot) {
  const Quantity sum = ParseQuantity("7Ei").value() + ParseQuantity("1n").value();
  EXPECT_EQ(FormatQuantity(sum, false), "8070450532247928832000000001n");
}

}  // namespace
}  // namespace truestatus
