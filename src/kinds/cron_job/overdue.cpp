#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/cron_job/cron_job.h"
#include "kinds/cron_job/schedule.h"
#include "kinds/describe.h"
#include "kinds/inaction.h"
#include "kinds/job/job.h"

namespace truestatus::kinds {
namespace {

// The controller looks for missed slots only about one period back, which it takes from the first
// two. Where that finds none, as at night for a schedule of office hours, it waits for the next.
std::optional<Time> SlotToStart(const Schedule& schedule, Time after, Time now,
                                const cctz::time_zone& zone) {
  const std::optional<Time> first = schedule.Next(after, zone);
  const std::optional<Time> second = first ? schedule.Next(*first, zone) : std::nullopt;
  if (!second || now < *second) return first;
  const Seconds period = *second - *first;
  const std::optional<Time> found =
      schedule.Next(*first + ((now - *first) / period - 1) * period, zone);
  return found && *found <= now ? first : found;
}

// With no zone in the spec, the controller manager's own applies, which no object shows.
model::Stamp LatestInAnyZone(const Schedule& schedule, Time after, Time now) {
  using std::chrono::hours;
  model::Stamp latest;
  for (Seconds offset = hours{-12}; offset <= hours{14}; offset += std::chrono::minutes{15}) {
    const std::optional<Time> next =
        SlotToStart(schedule, after + offset, now + offset, cctz::utc_time_zone());
    if (!next) return {};
    latest = std::max<model::Stamp>(latest, *next - offset);
  }
  return latest.After(schedule.names_hours_or_days() ? hours{1} : hours{0});
}

// A dump is taken over minutes, and its CronJobs may have been listed first.
constexpr Seconds kLongestDump{600};

}  // namespace

NextRun FindNextRun(const CronJob& cron, const status::Facts& facts) {
  std::string_view text = cron.schedule.view();
  std::string_view zone_name = cron.time_zone.view();
  if (text.starts_with("TZ=") || text.starts_with("CRON_TZ=")) {
    const std::string_view setting = text.substr(0, text.find(' '));
    zone_name = setting.substr(setting.find('=') + 1);
    text = Trim(text.substr(setting.size()));
  }
  const std::optional<Schedule> schedule = Schedule::Parse(text);
  model::Stamp after = cron.last_scheduled ? cron.last_scheduled : cron.meta.created;
  if (!schedule || !after) return {.readable = false};
  // After an edit the controller sleeps until the new schedule's next slot, whatever lies before.
  if (cron.meta.generation != 1) after = std::max(after, cron.meta.spec_written);
  if (cron.starting_deadline)
    after = std::max<model::Stamp>(after, facts.now - *cron.starting_deadline);
  if (zone_name.empty()) return {LatestInAnyZone(*schedule, after.time(), facts.now)};
  const std::optional<cctz::time_zone> zone = LoadZone(zone_name);
  if (!zone) return {.readable = false};
  return {SlotToStart(*schedule, after.time(), facts.now, *zone).value_or(Time())};
}

void CheckOverdue(const CronJob& cron, Inquiry& inquiry) {
  if (cron.suspend || (cron.forbids_overlap && !cron.active.empty())) return;
  const auto& [slot, readable] = Derived<FindNextRun>(cron, inquiry.facts());
  if (!readable || inquiry.cluster().early_capture) {
    return inquiry.Note({"", "", "partial",
                         fmt::format("whether a run of {} in {} is overdue, since its schedule or "
                                     "its time zone is not known here",
                                     model::KeyOf(cron).str(), cron.meta.ns.view())});
  }
  const verify::Context& context = inquiry.context();
  const bool by_newest_event = context.options.now_source == verify::NowSource::kNewestEvent;
  // The controller needs a moment, and no check should wait at every slot.
  const model::Stamp late =
      slot.After(by_newest_event ? kLongestDump : std::min(context.options.grace, Seconds{5}));
  if (cron.starting_deadline && !cron.time_zone.empty())
    inquiry.WakeAt(slot.After(*cron.starting_deadline));
  if (cron.starting_deadline && cron.time_zone.empty()) inquiry.WakeAt(inquiry.now() + Seconds{60});
  if (!slot || late > inquiry.now()) return inquiry.WakeAt(late);

  // An edit may have lifted `suspend` or changed the schedule a moment ago.
  verify::Dating dating{std::max(slot, inquiry.LastWrite(cron.meta)),
                        (cron.meta.spec_written || cron.meta.generation == 1) &&
                            (context.live() || inquiry.cluster().newest_event() > slot)};
  for (const Job* job : inquiry.cluster().OwnedBy<Job>(cron.meta)) {
    if (job->meta.created >= slot && cron.meta.resource_version < job->meta.resource_version &&
        !context.live())
      return;
    if (cron.forbids_overlap) dating.since = std::max(dating.since, inquiry.LastWrite(job->meta));
  }
  const verify::Value said =
      cron.last_scheduled ? FormatTime(cron.last_scheduled.time()) : verify::Value();
  const verify::Field field{"status.lastScheduleTime", said, FormatTime(slot.time()) + " or later"};
  inquiry.Compared(field);
  ReportInaction(
      cron.meta,
      {{.rule = rule::kCronJobRunOverdue,
        .summary = fmt::format("has not started a run that was due {} ago",
                               FormatAge(inquiry.now() - slot.time())),
        .fields = {field},
        .evidence = {fmt::format("its schedule is '{}' in {}, and it is not suspended",
                                 cron.schedule.view(),
                                 cron.time_zone.empty() ? "any time zone" : cron.time_zone.view())},
        .advice = "Any write to it, such as an annotation, has its controller look again. That "
                  "starts the overdue Job at once, so `truestatus repair` leaves it to you."},
       dating,
       true,
       cron.replaces && !cron.active.empty()},
      inquiry);
}

}  // namespace truestatus::kinds
