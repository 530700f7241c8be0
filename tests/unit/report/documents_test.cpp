#include <gmock/gmock.h>

#include <sstream>

#include "base/json.h"
#include "report/embedded.h"
#include "report/html.h"
#include "report/json.h"
#include "report/junit.h"
#include "report/markup.h"
#include "report/outcome.h"
#include "report/sample.h"
#include "report/yaml.h"

namespace truestatus::report {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using verify::Verdict;

verify::Report WithVerdict(Verdict verdict, size_t ok) {
  verify::Finding finding = StuckPod("a");
  finding.verdict = verdict;
  return ReportOf({finding}, ok);
}

bool JunitFails(const verify::Report& report, bool strict) {
  std::ostringstream out;
  WriteJunit(out, report, strict);
  return out.str().find("<failure") != std::string::npos;
}

TEST(OutcomeTest, NeverCallsTheUncheckedCleanAndJunitAgrees) {
  const auto changed = [](size_t ok, const auto& change) {
    verify::Report report = ReportOf({}, ok);
    change(report);
    return report;
  };
  const auto with_gap = [&](const char* reason) {
    return changed(1, [&](verify::Report& report) { report.gaps = {{"Job", "", reason}}; });
  };
  const struct {
    std::string_view name;
    verify::Report report;
    Outcome outcome;
  } cases[] = {
      {"all ok", ReportOf({}), Outcome::kClean},
      {"nothing at all", ReportOf({}, 0), Outcome::kNothingJudged},
      {"wrong", WithVerdict(Verdict::kWrong, 1), Outcome::kWrong},
      {"only suspect", WithVerdict(Verdict::kSuspect, 0), Outcome::kUnsure},
      {"only settling", WithVerdict(Verdict::kSettling, 0), Outcome::kClean},
      {"only unknown", WithVerdict(Verdict::kUnknown, 0), Outcome::kNothingJudged},
      {"some unknown", WithVerdict(Verdict::kUnknown, 1), Outcome::kUnsure},
      {"only ignored", changed(0, [](auto& report) { report.ignored = 1; }), Outcome::kClean},
      {"a stale cache", changed(0, [](auto& report) { report.stale_caches.resize(1); }),
       Outcome::kWrong},
      {"a refused list", with_gap("forbidden"), Outcome::kUnsure},
      {"a broken file", with_gap("unreadable"), Outcome::kUnsure},
      {"a kind that nothing needed", with_gap("not-listed"), Outcome::kClean},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(want.name);
    EXPECT_EQ(OutcomeOf(want.report), want.outcome);
    EXPECT_EQ(JunitFails(want.report, false), want.outcome < Outcome::kUnsure);
    EXPECT_EQ(JunitFails(want.report, true), want.outcome != Outcome::kClean);
    EXPECT_EQ(Headline(want.report).starts_with("No status is wrong"),
              want.outcome == Outcome::kClean);
  }
}

TEST(JsonTest, StreamsWhatOneDumpWouldGive) {
  for (const size_t findings : {0, 1, 3}) {
    const verify::Report report = ReportOf(std::vector(findings, StuckPod("a\n\"\xff")));
    std::ostringstream json;
    std::ostringstream yaml;
    WriteJson(json, report);
    WriteYaml(yaml, report);
    const Json parsed = ParseJson(json.str()).value_or(Json());
    EXPECT_EQ(ArrayAt(parsed, {"findings"}).size(), findings);
    EXPECT_EQ(json.str(), DumpJson(parsed, 2) + "\n");
    EXPECT_EQ(yaml.str(), ToYaml(parsed));
  }
}

TEST(JsonTest, KeepsTheTypeOfAField) {
  EXPECT_EQ(DumpJson(ToJson(verify::Field{"a", int64_t{2}, {}})),
            R"({"path":"a","reported":2,"actual":null})");
  EXPECT_EQ(DumpJson(ToJson(verify::Field{"a", false, "True"})),
            R"({"path":"a","reported":false,"actual":"True"})");
}

TEST(YamlTest, QuotesWhatCouldBeReadAsSomethingElse) {
  const std::vector<std::pair<std::string, std::string>> cases{
      {"pod/web-1", "pod/web-1"},
      {"True", R"("True")"},
      {"no", R"("no")"},
      {"1e3", R"("1e3")"},
      {"2026-03-01", R"("2026-03-01")"},
      {"", R"("")"},
      {"a: b #c", R"("a: b #c")"},
      {"a\n\\ud83d", R"("a\n\\ud83d")"},
      {"\x7f\xc2\x85\u2028\uffff\U000e0001", R"("\x7f\x85\u2028\uffff\U000e0001")"},
      {"\x1b\xff\U0001f600", "\"\\x1b\ufffd\U0001f600\""},
  };
  for (const auto& [text, want] : cases) EXPECT_EQ(ToYaml(text), want + "\n");
}

TEST(YamlTest, NestsAsKubectlDoes) {
  EXPECT_EQ(ToYaml(Json::parse(R"({"a":[{"b":1,"c":[[true,null],[]]}],"d":{"e":{}}})")),
            "a:\n- b: 1\n  c:\n  - - true\n    - null\n  - []\nd:\n  e: {}\n");
}

TEST(MarkupTest, LeavesNoTextFromTheClusterAsMarkup) {
  EXPECT_EQ(Escaped("<a b='c'>\"&\x01\xEF\xBF\xBF"),
            "&lt;a b=&#39;c&#39;&gt;&quot;&amp;\\x01\\uffff");
  const std::string evil = "'\"><evil>";
  verify::Finding finding = StuckPod(evil, evil);
  finding.summary = finding.advice = finding.evidence[0] = finding.affects[0].effect = evil;
  finding.blame = {evil, evil};
  finding.fields = {{evil, evil, evil}};
  verify::Finding caused = finding;
  caused.cause = {verify::CauseKind::kQuota, evil, evil, evil};
  verify::Report report = ReportOf({caused, caused, finding});
  report.incidents = {{evil, {evil, evil}, evil, evil, {0, 1}}};
  report.gaps = {{evil, evil, evil, evil}};
  report.notes = {evil};
  report.stale_caches = {{.server = evil, .resource = evil, .witness = evil}};
  std::ostringstream out;
  WriteHtml(out, report, Origin{evil, evil});
  WriteJunit(out, report, true);
  EXPECT_THAT(out.str(), HasSubstr("&lt;evil&gt;"));
  EXPECT_THAT(out.str(), Not(HasSubstr("<evil")));
}

TEST(EmbeddedTest, EveryRuleHasItsPage) {
  for (const model::Rule& rule : verify::AllRules()) {
    EXPECT_THAT(std::string(Embedded(std::string(rule.name) + ".md")), HasSubstr(rule.name));
  }
}

}  // namespace
}  // namespace truestatus::report
