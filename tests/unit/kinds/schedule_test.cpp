#include "kinds/cron_job/schedule.h"

#include <fmt/core.h>
#include <gtest/gtest.h>

#include "kinds/scene.h"

namespace truestatus::kinds {
namespace {

std::string NextSlot(std::string_view schedule, std::string_view after, std::string_view zone) {
  const std::optional<Schedule> parsed = Schedule::Parse(schedule);
  if (!parsed) return "invalid";
  const std::optional<Time> next = parsed->Next(ParseTime(after).value(), LoadZone(zone).value());
  return next ? FormatTime(*next) : "never";
}

TEST(ScheduleTest, FindsTheNextSlot) {
  const std::pair<const char*, const char*> from_a_tuesday[] = {
      {"* * * * *", "2026-03-03T10:01:00Z"},
      {"*/15 * * * ?", "2026-03-03T10:15:00Z"},
      {"5/20 9-11 * * *", "2026-03-03T10:05:00Z"},
      {"0 10 * * *", "2026-03-04T10:00:00Z"},
      {" 0  0 * * SUN,sat", "2026-03-07T00:00:00Z"},
      {"0 0 20 * thu", "2026-03-05T00:00:00Z"},
      {"0 0 */2 * mon", "2026-03-05T00:00:00Z"},
      {"0 0 29 feb *", "2028-02-29T00:00:00Z"},
      {"@monthly", "2026-04-01T00:00:00Z"},
      {"@every 90m", "2026-03-03T11:30:00Z"},
      {"0 0 30 2 *", "never"},
      {"60 * * * *", "invalid"},
      {"* * * * 7", "invalid"},
      {"5-1 * * * *", "invalid"},
      {"*/0 * * * *", "invalid"},
      {"* * * *", "invalid"},
      {"* * * anf *", "invalid"},
      {"@often", "invalid"}};
  for (const auto& [schedule, slot] : from_a_tuesday)
    EXPECT_EQ(NextSlot(schedule, "2026-03-03T10:00:00Z", "UTC"), slot) << schedule;
}

TEST(ScheduleTest, FollowsSummerTime) {
  EXPECT_EQ(NextSlot("30 2 * * *", "2026-03-28T01:30:00Z", "Europe/Berlin"),
            "2026-03-30T00:30:00Z");
  EXPECT_EQ(NextSlot("30 2 * * *", "2026-10-24T00:30:00Z", "Europe/Berlin"),
            "2026-10-25T00:30:00Z");
  EXPECT_EQ(NextSlot("30 2 * * *", "2026-10-25T00:30:00Z", "Europe/Berlin"),
            "2026-10-25T01:30:00Z");
}

TEST(ScheduleTest, AZoneIsANameAndNeverAPath) {
  for (const char* name :
       {"/usr/share/zoneinfo/UTC", "../zoneinfo/UTC", "file:UTC", "localtime", "Mars/Base"})
    EXPECT_FALSE(LoadZone(name)) << name;
}

// kNow is 08:00 UTC.
std::string Overdue(std::string_view spec, Seconds last_run_ago,
                    std::vector<model::Object> more = {}) {
  model::Node node = ReadyNode("node-1");
  node.meta.touched = kNow;
  model::Cluster cluster =
      Scene(node, Stored("ns", "shop", ""),
            Stored("cj", "poll",
                   fmt::format("metadata: {{creationTimestamp: '2026-01-01T00:00:00Z'}}, spec: "
                               "{{{}}}, status: {{lastScheduleTime: '{}'}}",
                               spec, FormatTime(kNow - last_run_ago))));
  for (model::Object& object : more) cluster.Put(std::move(object));
  const verify::Report report = CheckOf(cluster, "cj");
  return report.findings.empty() ? "" : std::string(Name(report.findings.at(0).verdict));
}

TEST(OverdueTest, ARunIsOverdueUnlessTheSpecExplainsIt) {
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: UTC", 25h), "wrong");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: UTC", 1h), "");
  EXPECT_EQ(Overdue("schedule: '55 7 * * *', timeZone: UTC", 24h + 5min), "suspect");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: UTC, suspend: true", 25h), "");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: UTC, startingDeadlineSeconds: 600", 25h), "");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: America/New_York", 20h), "");
  EXPECT_EQ(Overdue("schedule: 'CRON_TZ=Asia/Tokyo 0 7 * * *'", 20h), "wrong");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *', timeZone: Mars/Base", 100h), "");
}

TEST(OverdueTest, TheControllerDoesNotCatchUpOnAnIrregularSchedule) {
  EXPECT_EQ(Overdue("schedule: '0 1-3 * * *', timeZone: UTC", 7h), "");
  EXPECT_EQ(Overdue("schedule: '0 1-8 * * *', timeZone: UTC", 7h), "wrong");
}

TEST(OverdueTest, WithNoZoneItMustBeOverdueInEveryZone) {
  EXPECT_EQ(Overdue("schedule: '0 7 * * *'", 24h + 30min), "");
  EXPECT_EQ(Overdue("schedule: '0 7 * * *'", 26h), "wrong");
  EXPECT_EQ(Overdue("schedule: '*/5 * * * *'", 30min), "wrong");
}

TEST(OverdueTest, AnEditedScheduleWaitsForItsNextSlot) {
  const auto edited = [](Time when) {
    return Stored(
        "cj", "poll",
        fmt::format(
            "metadata: {{generation: 2, managedFields: [{{time: '{}', fieldsV1: {{'f:spec': "
            "{{}}}}}}]}}, "
            "spec: {{schedule: '0 3 * * *', timeZone: UTC}}, status: {{lastScheduleTime: '{}'}}",
            FormatTime(when), FormatTime(kNow - 20h)));
  };
  EXPECT_EQ(Overdue("", 0s, {edited(kNow - 4h)}), "");
  EXPECT_EQ(Overdue("", 0s, {edited(kNow - 6h)}), "wrong");
}

TEST(OverdueTest, ARefusedJobIsNoFault) {
  const model::Object refusal =
      Stored("event", "refused",
             fmt::format("involvedObject: {{uid: uid-poll}}, type: Warning, reason: FailedCreate, "
                         "count: 9, lastTimestamp: '{}'",
                         FormatTime(kNow - 10min)));
  EXPECT_EQ(Overdue("schedule: '*/5 * * * *'", 30min, {refusal}), "");
  model::Object clearing_up = refusal;
  clearing_up.As<model::Event>()->reason = Symbol("FailedDelete");
  EXPECT_EQ(Overdue("schedule: '*/5 * * * *'", 30min, {clearing_up}), "wrong");
}

}  // namespace
}  // namespace truestatus::kinds
