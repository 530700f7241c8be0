#include <fmt/core.h>
#include <gtest/gtest.h>

#include "decode/decoder.h"
#include "verify/world.h"

namespace truestatus::kinds {
namespace {

// The World's Job "task" is its own, and has that UID.
std::string FindingsOn(World world, std::string_view status) {
  const model::Kind kind = model::KindOf("CronJob").value();
  const std::string json = fmt::format(
      R"({{"metadata": {{"namespace": "shop", "name": "poll", "uid": "poll", "creationTimestamp": "{}"}}, "status": {}}})",
      FormatTime(kLongAgo), status);
  world.more.push_back(decode::Decoder().Object(json, kind).value());
  world.job.meta.owner = {Symbol("batch/v1"), Symbol("CronJob"), Symbol("poll"), Symbol("poll")};
  return Digest(world.Check());
}

std::string Listing(std::string_view name, const Symbol& uid) {
  return fmt::format(R"({{"active": [{{"name": "{}", "uid": "{}"}}]}})", name, uid.view());
}

World WithJobEnded(std::string_view how, Time at) {
  World world;
  world.left_out = {model::KeyOf(world.worker)};
  world.job.status = {0, 0, 0};
  world.job.conditions = {ConditionOf(how, Truth::kTrue, "", at)};
  world.job.meta.touched = at;
  if (how == "Complete") world.job.completed = at;
  return world;
}

TEST(CronJobTest, ListsOnlyJobsThatRun) {
  const Symbol uid = World().job.meta.uid;
  EXPECT_EQ(FindingsOn({}, Listing("task", uid)), "");
  EXPECT_EQ(FindingsOn({}, "{}"), "") << "a Job that was started by hand";
  EXPECT_EQ(FindingsOn({}, Listing("task", Symbol("other"))),
            "wrong cronjob-status-wrong cronjob/poll");
  EXPECT_EQ(FindingsOn({}, Listing("gone", uid)), "suspect cronjob-status-wrong cronjob/poll");
  EXPECT_EQ(FindingsOn(WithJobEnded("Failed", kLongAgo), Listing("task", uid)),
            "wrong cronjob-status-wrong cronjob/poll");
  EXPECT_EQ(FindingsOn(WithJobEnded("Failed", kNow - 1s), Listing("task", uid)),
            "settling cronjob-status-wrong cronjob/poll");
}

TEST(CronJobTest, KnowsOfItsLastSuccess) {
  const auto noted = [](Time time) {
    return fmt::format(R"({{"lastSuccessfulTime": "{}"}})", FormatTime(time));
  };
  const World succeeded = WithJobEnded("Complete", kLongAgo);
  EXPECT_EQ(FindingsOn(succeeded, noted(kLongAgo)), "");
  EXPECT_EQ(FindingsOn(succeeded, noted(kLongAgo + 1s)), "");
  EXPECT_EQ(FindingsOn(succeeded, noted(kLongAgo - 1s)), "wrong cronjob-status-wrong cronjob/poll");
  EXPECT_EQ(FindingsOn(succeeded, "{}"), "wrong cronjob-status-wrong cronjob/poll");
  EXPECT_EQ(FindingsOn(WithJobEnded("Failed", kLongAgo), "{}"), "");
}

}  // namespace
}  // namespace truestatus::kinds
