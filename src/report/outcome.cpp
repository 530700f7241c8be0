#include "report/outcome.h"

#include <fmt/core.h>

#include <algorithm>

namespace truestatus::report {
namespace {

using verify::Verdict;

std::string SomeAre(size_t count, std::string_view one, std::string_view many) {
  return count == 1 ? fmt::format("1 {} is", one) : fmt::format("{} {} are", count, many);
}

std::string WrongHeadline(const verify::Report& report) {
  std::string wrong = SomeAre(report.count(Verdict::kWrong), "status", "statuses") + " wrong";
  std::string stale = SomeAre(report.stale_caches.size(), "cache", "caches") + " stale";
  if (report.stale_caches.empty()) return wrong;
  return report.count(Verdict::kWrong) == 0 ? stale : wrong + " and " + stale;
}

}  // namespace

bool IsFailedRead(const model::Gap& gap) {
  return gap.reason == "forbidden" || gap.reason == "failed" || gap.reason == "unreadable";
}

Outcome OutcomeOf(const verify::Report& report) {
  if (report.count(Verdict::kWrong) > 0 || !report.stale_caches.empty()) return Outcome::kWrong;
  const size_t judged = report.count(Verdict::kOk) + report.count(Verdict::kSettling) +
                        report.count(Verdict::kSuspect) + report.ignored;
  if (judged == 0) return Outcome::kNothingJudged;
  const bool unsure = report.count(Verdict::kSuspect) + report.count(Verdict::kUnknown) > 0 ||
                      std::ranges::any_of(report.gaps, IsFailedRead);
  return unsure ? Outcome::kUnsure : Outcome::kClean;
}

std::string Headline(const verify::Report& report) {
  const Outcome outcome = OutcomeOf(report);
  if (outcome == Outcome::kWrong) return WrongHeadline(report);
  if (outcome == Outcome::kNothingJudged) return "Nothing could be checked";
  if (report.count(Verdict::kSuspect) > 0) return "Nothing is proven wrong, but there is doubt";
  if (outcome == Outcome::kUnsure) return "No wrong status among those that could be checked";
  if (report.ignored > 0) return "No status is wrong, but for what is ignored";
  return report.count(Verdict::kSettling) > 0 ? "No status is wrong so far" : "No status is wrong";
}

}  // namespace truestatus::report
