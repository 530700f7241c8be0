#include "model/selector_union.h"

#include <gtest/gtest.h>

#include "model/selector_syntax.h"

namespace truestatus::model {
namespace {

TEST(SelectorUnionTest, CoversOnlyWhatItPlainlyMatches) {
  const struct {
    std::string_view broad, narrow;
    bool covers;
  } cases[] = {{"app=a", "app=a,hash=1", true},   {"app=a,hash=1", "app=a", false},
               {"app in (a,b)", "app=b", true},   {"app=b", "app in (a,b)", false},
               {"app!=a", "app=b", true},         {"app!=a", "tier=x", false},
               {"app", "app in (a,b)", true},     {"!canary", "app=a", false},
               {"!canary", "app=a,!canary", true}};
  for (const auto& [broad, narrow, covers] : cases) {
    EXPECT_EQ(Covers(*ParseSelector(broad), *ParseSelector(narrow)), covers)
        << broad << " over " << narrow;
  }
}

TEST(SelectorUnionTest, UnitesByTheLabelsThatBothConfine) {
  const struct {
    std::string_view one, other, united;
  } cases[] = {{"app=a,tier=x", "app=b", "app in (a,b)"},
               {"app in (a,b),!canary", "app=c,canary=1", "app in (a,b,c)"},
               {"app=a", "name=a", ""},
               {"app!=a", "app=b", ""}};
  for (const auto& [one, other, united] : cases) {
    const std::optional<Selector> got = Unite(*ParseSelector(one), *ParseSelector(other));
    EXPECT_EQ(got ? got->str() : "", united) << one << " with " << other;
  }
}

}  // namespace
}  // namespace truestatus::model
