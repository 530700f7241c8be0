#include "report/junit.h"

#include <fmt/core.h>

#include <algorithm>
#include <functional>
#include <ostream>

#include "report/markup.h"
#include "report/outcome.h"
#include "report/words.h"

namespace truestatus::report {
namespace {

using verify::Verdict;

enum class CaseResult : uint8_t { kPassed, kFailed, kSkipped };

struct TestCase {
  std::string_view group;
  std::string name;
  CaseResult result = CaseResult::kPassed;
  std::string message;
  std::vector<std::string> details;
};

CaseResult FailedIf(bool failed) { return failed ? CaseResult::kFailed : CaseResult::kSkipped; }

TestCase FindingCase(const verify::Finding& finding, bool strict) {
  const bool failed =
      finding.verdict == Verdict::kWrong || (strict && finding.verdict != Verdict::kSettling);
  TestCase test{finding.rule, Subject(finding.object.key), FailedIf(failed),
                fmt::format("{}: {}", Name(finding.verdict), Statement(finding))};
  std::ranges::transform(finding.fields, std::back_inserter(test.details), FieldText);
  if (finding.since) test.details.push_back("since: " + FormatTime(*finding.since));
  for (const std::string& evidence : finding.evidence) {
    test.details.push_back("evidence: " + evidence);
  }
  test.details.push_back("blame: " + BlameText(finding.blame));
  if (finding.cause) test.details.push_back("cause: " + finding.cause->summary);
  for (const auto& [object, effect] : finding.affects) {
    test.details.push_back(fmt::format("affects: {} {}", Subject(object.key), effect));
  }
  test.details.push_back("advice: " + finding.advice);
  return test;
}

void ForEachCase(const verify::Report& report, bool strict,
                 const std::function<void(const TestCase&)>& visit) {
  for (const verify::Incident& incident : report.incidents) {
    if (!incident.findings.empty()) continue;
    visit({"outage",
           incident.cause,
           CaseResult::kFailed,
           incident.summary,
           {"advice: " + incident.advice}});
  }
  for (const model::StaleCache& cache : report.stale_caches) {
    visit({"stale-cache",
           cache.resource + " at " + cache.server,
           CaseResult::kFailed,
           StaleCacheText(cache),
           {StaleCacheProof(cache)}});
  }
  for (const verify::Finding& finding : report.findings) visit(FindingCase(finding, strict));

  const std::vector<std::string> gaps = GapTexts(report.gaps);
  if (!gaps.empty() || report.count(Verdict::kUnknown) > 0) {
    const bool unchecked =
        report.count(Verdict::kUnknown) > 0 || std::ranges::any_of(report.gaps, IsFailedRead);
    visit({"coverage", "everything could be checked", FailedIf(strict && unchecked), Tally(report),
           gaps});
  }
  const bool judged = OutcomeOf(report) != Outcome::kNothingJudged;
  visit({"coverage", "statuses were checked", judged ? CaseResult::kPassed : CaseResult::kFailed,
         Headline(report)});
}

void WriteCase(std::ostream& out, const std::string& suite, const TestCase& test) {
  out << fmt::format(R"(    <testcase classname="{}.{}" name="{}" time="0")", suite,
                     Escaped(test.group), Escaped(test.name));
  if (test.result == CaseResult::kPassed) {
    out << "/>\n";
    return;
  }
  const std::string_view tag = test.result == CaseResult::kFailed ? "failure" : "skipped";
  out << fmt::format(">\n      <{} message=\"{}\">", tag, Escaped(test.message));
  for (const std::string& detail : test.details) out << Escaped(detail) << '\n';
  out << fmt::format("</{}>\n    </testcase>\n", tag);
}

}  // namespace

void WriteJunit(std::ostream& out, const verify::Report& report, bool strict,
                const std::optional<Origin>& origin) {
  size_t tests = 0;
  size_t failures = 0;
  size_t skipped = 0;
  ForEachCase(report, strict, [&](const TestCase& test) {
    ++tests;
    failures += test.result == CaseResult::kFailed ? 1 : 0;
    skipped += test.result == CaseResult::kSkipped ? 1 : 0;
  });
  const bool whole = !origin || !origin->one_of_many;
  // CI systems take cases of one class and name for one.
  const std::string suite = whole ? "truestatus" : "truestatus." + Escaped(origin->context);
  const std::string totals =
      fmt::format(R"(name="{}" tests="{}" failures="{}" errors="0")", suite, tests, failures);
  if (whole) out << "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites " << totals << ">\n";
  out << fmt::format("  <testsuite {} skipped=\"{}\" timestamp=\"{}\"{}>\n", totals, skipped,
                     FormatTime(report.now),
                     origin ? " hostname=\"" + Escaped(origin->Name()) + "\"" : "");
  ForEachCase(report, strict, [&](const TestCase& test) { WriteCase(out, suite, test); });
  out << "    <system-out>" << Escaped(Tally(report));
  for (const std::string& note : report.notes) out << '\n' << Escaped(note);
  out << "</system-out>\n  </testsuite>\n" << (whole ? "</testsuites>\n" : "");
}

}  // namespace truestatus::report
