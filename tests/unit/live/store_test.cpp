#include "live/store.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "kinds/replica_set.h"
#include "kinds/service/service.h"

namespace truestatus::live {
namespace {

using kube::Delta;

class StoreTest : public testing::Test, public StoreObserver {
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

  StoreTest() {
    store_.Add({kinds::ReplicaSet::kKind, "shop"});
    store_.Add({kinds::Service::kKind, "shop"});
    health_.dates.Heard(kNoon, now_);
  }

  template <typename... Deltas>
  void Tell([[maybe_unused]] size_t source, Deltas... deltas) {
    Batch batch{{{source, now_, std::move(deltas)}...}, health_};
    store_.Apply(batch, *this);
  }

  void ListAll() {
    Tell(kSets, Delta{Delta::kListBegan}, Delta{Delta::kListed, Set("a", 1)},
         Delta{Delta::kListed, Set("b", 2)}, Delta{Delta::kListed, Set("c", 3)},
         Delta{Delta::kListEnded});
    Tell(kServices, Delta{Delta::kListBegan}, Delta{Delta::kListEnded});
  }

  void Before(const model::ObjectKey& /*key*/, const model::Object* /*next*/) override {}
  void After(const model::ObjectKey& key) override { changes_.push_back(key.name.str()); }
  void CoverageChanged(model::Kind /*kind*/) override { changes_.emplace_back("coverage"); }
  bool Synced() const { return store_.HasSynced(now_).has_value(); }

  Instant now_{Seconds(50)};
  Store store_;
  Health health_;
  std::vector<std::string> changes_;
};

TEST_F(StoreTest, HasNotSyncedUntilEveryKindIsListed) {
  Tell(kSets, Delta{Delta::kListBegan}, Delta{Delta::kListed, Set("a", 1)},
       Delta{Delta::kListEnded});
  EXPECT_EQ(store_.HasSynced(now_).error().code, ErrorCode::kCancelled);
  Tell(kServices, Delta{Delta::kListBegan}, Delta{Delta::kListEnded});
  EXPECT_TRUE(Synced());
  EXPECT_THAT(changes_, testing::IsEmpty());
}

TEST_F(StoreTest, SwapsARelistInWholeAndTellsOnlyWhatChanged) {
  ListAll();
  Tell(kSets, Delta{Delta::kListBegan}, Delta{Delta::kListed, Set("void", 7)});
  Tell(kSets, Delta{Delta::kListBegan}, Delta{Delta::kListed, Set("a", 1)},
       Delta{Delta::kListed, Set("b", 8)}, Delta{Delta::kListed, Set("d", 9)});
  EXPECT_FALSE(Synced());
  EXPECT_EQ(store_.CopyOf(Key("b"))->version, 2);
  EXPECT_EQ(store_.CopyOf(Key("d")), std::nullopt);

  Tell(kSets, Delta{Delta::kListEnded});
  EXPECT_TRUE(Synced());
  EXPECT_THAT(changes_, testing::UnorderedElementsAre("b", "c", "d"));
  EXPECT_EQ(store_.CopyOf(Key("b"))->version, 8);
  EXPECT_EQ(store_.cluster().Count(kinds::ReplicaSet::kKind), 3);
}

TEST_F(StoreTest, ARelistOfOneObjectsEventsDropsOnlyItsOwn) {
  ListAll();
  for (const std::string uid : {"one", "other"}) {
    const model::Event event{
        .meta = {.ns = model::Symbol("shop"), .name = model::Symbol(uid + ".1")},
        .about_uid = model::Symbol(uid),
        .warning = true};
    Tell(store_.Add({.kind = model::Event::kKind, .ns = "shop", .name = uid}),
         Delta{Delta::kListBegan}, Delta{Delta::kListed, event}, Delta{Delta::kListEnded});
  }
  changes_.clear();
  Tell(kServices + 1, Delta{Delta::kListBegan}, Delta{Delta::kListEnded});
  EXPECT_THAT(changes_, testing::ElementsAre("one.1"));
  EXPECT_EQ(store_.cluster().Count(model::Event::kKind), 1);
}

TEST_F(StoreTest, TrustsAResumedWatchOnlyOnceItHasLasted) {
  ListAll();
  const Delta refused{Delta::kFailed, {}, {ErrorCode::kUnreachable, "no answer"}};
  Tell(kSets, refused, Delta{Delta::kWatchBegan}, refused);
  now_ += Seconds(5);
  EXPECT_FALSE(Synced());
  Tell(kSets, Delta{Delta::kWatchBegan});
  EXPECT_FALSE(Synced());
  now_ += Seconds(2);
  EXPECT_TRUE(Synced());
}

TEST_F(StoreTest, AForbiddenKindIsAGapButAllOfThemAreAFailure) {
  ListAll();
  Tell(kSets, Delta{Delta::kRefused, {}, {ErrorCode::kForbidden}});
  EXPECT_TRUE(Synced());
  EXPECT_EQ(store_.cluster().coverage.GapIn(kinds::ReplicaSet::kKind, "shop").reason, "forbidden");
  EXPECT_THAT(changes_, testing::UnorderedElementsAre("a", "b", "c", "coverage"));
  Tell(kServices, Delta{Delta::kRefused, {}, {ErrorCode::kForbidden}});
  EXPECT_FALSE(Synced());

  Tell(kSets, Delta{Delta::kListBegan}, Delta{Delta::kListEnded});
  EXPECT_TRUE(Synced());
  EXPECT_EQ(store_.cluster().coverage.Of(kinds::ReplicaSet::kKind, "shop"), model::Extent::kProven);
}

TEST_F(StoreTest, KeepsTheCauseOfAListThatFailedInItsGap) {
  ListAll();
  Tell(kSets, Delta{Delta::kRefused, {}, {ErrorCode::kServer, "", "conversion webhook failed"}});
  const model::Gap gap = store_.cluster().coverage.GapIn(kinds::ReplicaSet::kKind, "shop");
  EXPECT_EQ(gap.reason, "failed");
  EXPECT_EQ(gap.detail, "conversion webhook failed");
}

TEST_F(StoreTest, HasNotSyncedWithoutAPulseOrAComparison) {
  ListAll();
  for (Result<>* sign : {&health_.pulse, &health_.comparison}) {
    *sign = Fail({ErrorCode::kUnreachable});
    Tell(kSets);
    EXPECT_FALSE(Synced());
    *sign = {};
    Tell(kSets);
    EXPECT_TRUE(Synced());
  }
}

TEST_F(StoreTest, KeepsTheServersTimeWithoutItsJitter) {
  now_ += Seconds(10);
  health_.dates.Heard(kNoon + Seconds(9), now_);
  EXPECT_EQ(health_.dates.At(now_), kNoon + Seconds(10));
  health_.dates.Heard(kNoon - Seconds(60), now_);
  EXPECT_EQ(health_.dates.At(now_), kNoon - Seconds(60));
}

}  // namespace
}  // namespace truestatus::live
