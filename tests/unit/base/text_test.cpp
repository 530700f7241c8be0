#include "base/text.h"

#include <gtest/gtest.h>

namespace truestatus {
namespace {

TEST(TextTest, PrintableDisarmsWhatATerminalWouldObey) {
  EXPECT_EQ(Printable("größe ✓"), "größe ✓");
  EXPECT_EQ(Printable("a\x1b[2J\nb"), "a\\x1b[2J\\x0ab");
  EXPECT_EQ(Printable("\xc2\x9b"), "\\u009b");
  EXPECT_EQ(Printable("\xe2\x80\xa8"), "\\u2028");
  EXPECT_EQ(Printable("cut \xe2\x80"), "cut \\xe2\\x80");
}

TEST(TextTest, ShellWordQuotesOnlyWhereNeeded) {
  EXPECT_EQ(ShellWord("arn:aws:eks/prod"), "arn:aws:eks/prod");
  EXPECT_EQ(ShellWord("it's $HOME"), "'it'\\''s $HOME'");
  EXPECT_EQ(ShellWord(""), "''");
}

TEST(TextTest, NameSomeCountsTheRest) {
  const std::vector<std::string> names{"a", "b", "c"};
  EXPECT_EQ(NameSome(names), "a, b and c");
  EXPECT_EQ(NameSome(names, 1), "a and 2 more");
}

TEST(TextTest, NearestSuggestsOnlyWhatIsClose) {
  const std::vector<std::string> kinds{"deployment", "daemonset"};
  EXPECT_EQ(Nearest("deploymnet", kinds), "deployment");
  EXPECT_FALSE(Nearest("ingress", kinds));
}

}  // namespace
}  // namespace truestatus
