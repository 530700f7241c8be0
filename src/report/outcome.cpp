#include "report/outcome.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "report/words.h"

namespace truestatus::report {
namespace {

using verify::Verdict;

std::string SomeAre(size_t count, std::string_view one, std::string_view many) {
  return count == 1 ? fmt::format("1 {} is", one) : fmt::format("{} {} are", count, many);
}

std::string WrongHeadline(const verify::Report& report) {
  std::vector<std::string> parts;
  if (const size_t wrong = report.count(Verdict::kWrong); wrong > 0) {
    parts.push_back(SomeAre(wrong, "status", "statuses") + " wrong");
  }
  if (report.Find(verify::CauseKind::kEtcdRestored) != nullptr) {
    parts.emplace_back(parts.empty() ? "The caches are ahead of etcd"
                                     : "the caches are ahead of etcd");
  } else if (!report.stale_caches.empty()) {
    parts.push_back(SomeAre(report.stale_caches.size(), "cache", "caches") + " stale");
  }
  return parts.empty() ? "No controller manager is at work" : Join(parts, " and ");
}

}  // namespace

bool IsFailedRead(const model::Gap& gap) {
  return gap.reason == "forbidden" || gap.reason == "failed" || gap.reason == "unreadable";
}

Outcome OutcomeOf(const verify::Report& report) {
  if (report.failed()) return Outcome::kWrong;
  const size_t judged = report.count(Verdict::kOk) + report.count(Verdict::kSettling) +
                        report.count(Verdict::kSuspect) + report.ignored;
  if (judged == 0) return Outcome::kNothingJudged;
  const auto leaves_doubt = [](const model::Gap& gap) {
    return IsFailedRead(gap) || gap.reason == "foreign";
  };
  const bool unsure = report.count(Verdict::kSuspect) + report.count(Verdict::kUnknown) > 0 ||
                      std::ranges::any_of(report.gaps, leaves_doubt);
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

std::string BottomLine(const verify::Report& report) {
  const std::string tally = Tally(report);
  if (tally.empty()) return Headline(report) + ".";
  const bool tally_says_all = report.count(Verdict::kWrong) > 0 && report.stale_caches.empty();
  return (tally_says_all ? "" : Headline(report) + ": ") + tally + ".";
}

}  // namespace truestatus::report
