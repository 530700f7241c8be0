#include "live/mirror_store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "kinds/service/service.h"
#include "live/mirror_compare.h"

namespace truestatus::live {
namespace {

class MirrorStoreTest : public testing::Test, public MirrorObserver {
 protected:
  static constexpr size_t kSets = 0;
  static constexpr size_t kServices = 1;
  static constexpr Time kNoon{Seconds(1'800'000'000)};

  static model::ObjectKey Key(std::string_view name) {
    return {kinds::ReplicaSet::kKind, model::Symbol("shop"), model::Symbol(name)};
  }

  static kinds::ReplicaSet Set(std::string_view name, uint64_t version) {
    kinds::ReplicaSet set;
    set.meta = {.resource_version = version, .ns = Key(name).ns, .name = Key(name).name};
    return set;
  }

  template <typename... Whats>
  void Tell(size_t feed, Whats... whats) {
    std::vector<News> batch;
    (batch.push_back({feed, std::move(whats), now_}), ...);
    store_.Apply(batch, *this);
  }

  void ListAll() {
    Tell(0, news::Pulse{kNoon, "v1.34.3"});
    Tell(kSets, news::ListBegan{}, news::Listed{Set("a", 1)}, news::Listed{Set("b", 2)},
         news::Listed{Set("c", 3)}, news::ListEnded{});
    Tell(kServices, news::ListBegan{}, news::ListEnded{});
  }

  void After(const model::ObjectKey& key) override { changes_.push_back(key.name.str()); }
  void CoverageChanged(model::Kind /*kind*/) override { changes_.emplace_back("coverage"); }
  bool Blind() const { return store_.Blindness(now_).has_value(); }

  Instant now_{Seconds(50)};
  MirrorStore store_{
      CollectionsOf({.kinds = {kinds::ReplicaSet::kKind, kinds::Service::kKind}, .ns = "shop"})};
  std::vector<std::string> changes_;
};

TEST_F(MirrorStoreTest, IsBlindUntilEveryKindIsListed) {
  Tell(0, news::Pulse{kNoon, "v1.34.3"});
  Tell(kSets, news::ListBegan{}, news::Listed{Set("a", 1)}, news::ListEnded{});
  EXPECT_EQ(store_.Blindness(now_).value_or(Error()).code, ErrorCode::kCancelled);
  Tell(kServices, news::ListBegan{}, news::ListEnded{});
  EXPECT_FALSE(Blind());
  EXPECT_THAT(changes_, testing::IsEmpty());
}

TEST_F(MirrorStoreTest, SwapsARelistInWholeAndTellsOnlyWhatChanged) {
  ListAll();
  Tell(kSets, news::ListBegan{}, news::Listed{Set("void", 7)});
  Tell(kSets, news::ListBegan{}, news::Listed{Set("a", 1)}, news::Listed{Set("b", 8)},
       news::Listed{Set("d", 9)});
  EXPECT_TRUE(Blind());
  EXPECT_EQ(store_.VersionOf(Key("b")), 2);
  EXPECT_EQ(store_.VersionOf(Key("d")), std::nullopt);

  Tell(kSets, news::ListEnded{});
  EXPECT_FALSE(Blind());
  EXPECT_THAT(changes_, testing::UnorderedElementsAre("b", "c", "d"));
  EXPECT_EQ(store_.VersionOf(Key("b")), 8);
  EXPECT_EQ(store_.cluster().Count(kinds::ReplicaSet::kKind), 3);
}

TEST_F(MirrorStoreTest, TrustsAResumedWatchOnlyOnceItHasLasted) {
  ListAll();
  const news::Interrupted refused{{ErrorCode::kUnreachable, "no answer"}};
  Tell(kSets, refused, news::Resuming{}, refused);
  now_ += Seconds(5);
  EXPECT_TRUE(Blind());
  Tell(kSets, news::Resuming{});
  EXPECT_TRUE(Blind());
  now_ += Seconds(2);
  EXPECT_FALSE(Blind());
}

TEST_F(MirrorStoreTest, AForbiddenKindIsAGapButAllOfThemAreBlindness) {
  ListAll();
  Tell(kSets, news::Refused{{ErrorCode::kForbidden}});
  EXPECT_FALSE(Blind());
  EXPECT_EQ(store_.cluster().coverage.GapIn(kinds::ReplicaSet::kKind, "shop").reason, "forbidden");
  EXPECT_THAT(changes_, testing::UnorderedElementsAre("a", "b", "c", "coverage"));
  Tell(kServices, news::Refused{{ErrorCode::kForbidden}});
  EXPECT_TRUE(Blind());

  Tell(kSets, news::ListBegan{}, news::ListEnded{});
  EXPECT_FALSE(Blind());
  EXPECT_EQ(store_.cluster().coverage.Of(kinds::ReplicaSet::kKind, "shop"), model::Extent::kProven);
}

TEST_F(MirrorStoreTest, IsBlindWithoutAPulseOrAComparison) {
  ListAll();
  Tell(0, news::NoPulse{});
  EXPECT_TRUE(Blind());
  Tell(0, news::Pulse{kNoon}, news::Compared{4, Error()});
  EXPECT_TRUE(Blind());
  EXPECT_EQ(store_.compared(), 0);
  Tell(0, news::Compared{4});
  EXPECT_FALSE(Blind());
  EXPECT_EQ(store_.compared(), 4);
}

TEST_F(MirrorStoreTest, KeepsTheServersTimeWithoutItsJitter) {
  ListAll();
  now_ += Seconds(10);
  Tell(0, news::Pulse{kNoon + Seconds(9)});
  EXPECT_EQ(store_.ServerTime(now_), kNoon + Seconds(10));
  Tell(0, news::Pulse{kNoon - Seconds(60)});
  EXPECT_EQ(store_.ServerTime(now_), kNoon - Seconds(60));
}

TEST(ProvesMissedTest, NeedsADifferenceThatNoEventInFlightExplains) {
  const struct {
    std::string_view name;
    Version before, held, after;
    bool missed;
  } cases[] = {
      {"it agrees", 5, 5, 5, false},
      {"an old copy", 5, 4, 5, true},
      {"a missed creation", 5, {}, 5, true},
      {"a missed deletion", {}, 4, {}, true},
      {"a copy from before etcd was restored", 5, 9, 5, true},
      {"a busy object that it trails", 5, 4, 9, true},
      {"a busy object that it follows", 5, 7, 9, false},
      {"deleted in between", 5, {}, {}, false},
      {"created in between", {}, 6, 6, false},
  };
  for (const auto& want : cases) {
    EXPECT_EQ(ProvesMissed(want.before, want.held, want.after), want.missed) << want.name;
  }
}

}  // namespace
}  // namespace truestatus::live
