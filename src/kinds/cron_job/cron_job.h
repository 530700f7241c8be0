#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "model/meta.h"
#include "verify/inquiry.h"

namespace truestatus::kinds {

struct CronJob {
  static constexpr model::KindInfo kInfo{.name = "CronJob",
                                         .api_version = "batch/v1",
                                         .plural = "cronjobs",
                                         .short_name = "cj",
                                         .optional = true,
                                         .in_category_all = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  model::Symbol schedule;
  model::Symbol time_zone;
  std::optional<Seconds> starting_deadline;
  bool suspend = false;
  bool forbids_overlap = false;
  bool replaces = false;
  bool beta = false;  // Before batch/v1 there may be no lastSuccessfulTime.
  std::vector<model::Reference> active;
  model::Stamp last_scheduled;
  model::Stamp last_successful;
};

namespace rule {
inline constexpr std::string_view kCronJobStatusWrong = "cronjob-status-wrong";
inline constexpr std::string_view kCronJobRunOverdue = "cronjob-run-overdue";
}  // namespace rule

struct NextRun {
  // The slot that the controller should start next. Where its zone is not known, the latest that
  // it can be. Unset if there is none.
  model::Stamp slot;
  bool readable = true;  // The schedule and the zone are ones that we know.
};

NextRun FindNextRun(const CronJob& cron, const status::Facts& facts);

void CheckOverdue(const CronJob& cron, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
