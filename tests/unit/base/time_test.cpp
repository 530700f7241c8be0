#include "base/time.h"

#include <gtest/gtest.h>

namespace truestatus {
namespace {

using namespace std::chrono_literals;

TEST(TimeTest, EverySpellingOfOneMomentIsTheSameTime) {
  for (const char* text :
       {"2026-03-01T10:00:00Z", "2026-03-01T10:00:00.999999Z", "2026-03-01T12:30:00+02:30",
        "2026-03-01 02:00:00 -0800", "2026-03-01 10:00:00", "2026-03-01t10:00:00z"}) {
    EXPECT_EQ(FormatTime(ParseTime(text).value_or(Time{})), "2026-03-01T10:00:00Z") << text;
  }
}

TEST(TimeTest, RefusesWhatIsNoTime) {
  for (const char* text : {"", "yesterday", "2026-02-30T10:00:00Z", "2026-03-01T24:00:00Z",
                           "2026-03-01", "2026-03-01T10:00:00+2", "2026-03-01T10:00:00Zulu"}) {
    EXPECT_FALSE(ParseTime(text)) << text;
  }
}

TEST(TimeTest, ReadsDurationsAsKubectlDoes) {
  EXPECT_EQ(ParseDuration("0"), 0ms);
  EXPECT_EQ(ParseDuration("1h30m"), 90min);
  EXPECT_EQ(ParseDuration("1.5m"), 90s);
  EXPECT_EQ(ParseDuration("250ms"), 250ms);
  for (const char* text : {"", "30", "-1s", "s", "1d", "1..2s", "99999999999h"}) {
    EXPECT_FALSE(ParseDuration(text)) << text;
  }
}

TEST(TimeTest, AnAgeHasAtMostTwoUnits) {
  EXPECT_EQ(FormatAge(-5s), "0s");
  EXPECT_EQ(FormatAge(60s), "1m");
  EXPECT_EQ(FormatAge(2h + 47min + 9s), "2h47m");
  EXPECT_EQ(FormatAge(76h), "3d4h");
}

}  // namespace
}  // namespace truestatus
