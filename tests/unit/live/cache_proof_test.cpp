#include "live/cache_proof.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <algorithm>
#include <string>
#include <vector>

namespace truestatus::live {
namespace {

using model::Staleness;

Copy CopyAt(uint64_t version, std::string_view uid = "a", model::Stamp touched = {}) {
  return Revision{version, model::Symbol(uid), touched};
}

TEST(IsBehindTest, TellsAMissedWriteFromARace) {
  const Copy none;
  const struct {
    std::string_view name;
    FourReads reads;  // {listed, before, cached, after}
    bool behind;
  } cases[] = {
      {"caught up", {CopyAt(1), CopyAt(2), CopyAt(2), CopyAt(2)}, false},
      {"an old copy", {CopyAt(1), CopyAt(2), CopyAt(1), CopyAt(2)}, true},
      {"an old copy of what keeps changing", {CopyAt(1), CopyAt(3), CopyAt(2), CopyAt(9)}, true},
      {"a newer write", {CopyAt(1), CopyAt(2), CopyAt(3), CopyAt(4)}, false},
      {"a lost create", {none, CopyAt(2), none, CopyAt(5)}, true},
      {"deleted meanwhile", {none, CopyAt(2), none, none}, false},
      {"deleted and made anew meanwhile", {none, CopyAt(2), none, CopyAt(4, "b")}, false},
      {"a lost delete", {CopyAt(1), none, CopyAt(1), none}, true},
      {"made and deleted meanwhile", {CopyAt(1), none, CopyAt(3, "b"), none}, false},
      {"its predecessor", {CopyAt(1), CopyAt(3, "b"), CopyAt(1), CopyAt(3, "b")}, true},
      {"etcd was restored", {CopyAt(9), CopyAt(2), CopyAt(9), CopyAt(2)}, true},
  };
  for (const auto& want : cases) EXPECT_EQ(IsBehind(want.reads), want.behind) << want.name;
}

TEST(IsBehindTest, NeverAccusesACacheThatHadCaughtUp) {
  EXPECT_TRUE(rc::check([](const std::vector<bool>& deletes) {
    std::vector<Copy> history{Copy()};
    for (const bool deleted : deletes) {
      const std::string uid =
          history.back() ? history.back()->uid.str() : std::to_string(history.size());
      history.push_back(deleted ? Copy() : CopyAt(history.size(), uid));
    }
    auto moments =
        *rc::gen::container<std::vector<size_t>>(4, rc::gen::inRange<size_t>(0, history.size()));
    std::ranges::sort(moments);
    RC_ASSERT_FALSE(IsBehind(
        {history[moments[0]], history[moments[1]], history[moments[2]], history[moments[3]]}));
  }));
}

TEST(ClassifyTest, GoesByHowFarTheCacheHasCome) {
  EXPECT_EQ(Classify({.before = CopyAt(20), .cached = CopyAt(21)}, 30, 30, 50), Staleness::kAhead);
  EXPECT_EQ(Classify({.cached = CopyAt(5)}, 30, 49, 50), Staleness::kLagging);
  EXPECT_EQ(Classify({.before = CopyAt(20)}, 10, 10, 50), Staleness::kFrozen);
  EXPECT_EQ(Classify({.before = CopyAt(20)}, 10, 19, 50), Staleness::kLagging);
  EXPECT_EQ(Classify({.before = CopyAt(20)}, 10, 20, 50), Staleness::kHole);
  EXPECT_EQ(Classify({.before = CopyAt(20)}, 30, 30, 50), Staleness::kHole);
}

TEST(LeastLagTest, UsesTheDateOfAWriteOnlyIfTheCacheLacksIt) {
  constexpr Time kNow{Seconds(1000)};
  constexpr Time kWritten{Seconds(900)};
  constexpr Seconds kWatched{10};
  const Copy truth = CopyAt(2, "a", kWritten);
  EXPECT_EQ(LeastLag({.before = truth}, kWatched, kNow), Seconds(99));
  EXPECT_EQ(LeastLag({.before = truth, .cached = CopyAt(1, "a", kWritten)}, kWatched, kNow),
            kWatched);
  EXPECT_EQ(LeastLag({.cached = truth}, kWatched, kNow), kWatched);
  EXPECT_EQ(LeastLag({.before = truth}, kWatched, std::nullopt), kWatched);
}

TEST(EtcdVersionInRefusalTest, TellsEtcdFromACacheThatWaits) {
  EXPECT_EQ(
      EtcdVersionInRefusal(R"({"message": "Timeout: Too large resource version: 9, current: 5"})"),
      5);
  EXPECT_EQ(EtcdVersionInRefusal(R"({"message": "mvcc: required revision is a future revision"})"),
            0);
  EXPECT_FALSE(
      EtcdVersionInRefusal(R"({"message": "Timeout: Too large resource version: 9, current: 5",
                                        "details": {"retryAfterSeconds": 1}})"));
  EXPECT_FALSE(EtcdVersionInRefusal(R"({"message": "too old resource version: 9, current: 50"})"));
  EXPECT_FALSE(EtcdVersionInRefusal("<html>"));
}

}  // namespace
}  // namespace truestatus::live
