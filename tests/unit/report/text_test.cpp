#include "report/text.h"

#include <gmock/gmock.h>

#include <algorithm>
#include <numeric>
#include <sstream>

#include "kinds/pod/pod.h"
#include "report/sample.h"
#include "report/words.h"
#include "report/wrap.h"

namespace truestatus::report {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::Not;
using verify::Verdict;

Origin Prod() { return {"truestatus", "--context prod"}; }

std::string TextOf(const verify::Report& report, const TextOptions& options = {.origin = Prod()}) {
  std::ostringstream out;
  WriteText(out, report, options);
  return out.str();
}

TEST(TextTest, TellsTheWholeStoryOfAFinding) {
  verify::Report report = ReportOf({StuckPod("web-1")});
  report.gaps = {{"EndpointSlice", "shop", "forbidden"}};
  EXPECT_EQ(TextOf(report, {.origin = Prod(), .width = 80}),
            R"(WRONG    pod/web-1 in shop says Ready=False, but it is ready           for 2h47m
         because  all 3 containers are ready
                  node-1 is Ready
         blame    the kubelet on node-1                    [pod-stuck-not-ready]
         affects  deployment/web shows 2/3
         advice   Restart the kubelet.
         next     truestatus repair --context prod -n shop pod/web-1

1 wrong, 35 ok.
Not checked: you may not list EndpointSlices in shop.
)");
}

TEST(TextTest, AnOutageIsNeverReadAsHealthy) {
  verify::Report report = ReportOf({});
  report.incidents = {
      {"controller-manager-stopped", {"kube-controller-manager"}, "it is gone", "Start it."}};
  report.gaps = {{"Rollout.argoproj.io", "a", "not-judged", "", 1},
                 {"Rollout.argoproj.io", "b", "not-judged", "", 2},
                 {"Cluster.example.com", "a", "not-judged", "", 1}};
  EXPECT_EQ(TextOf(report), R"(OUTAGE   it is gone
         blame    the kube-controller-manager
         advice   Start it.

No controller manager is at work: 35 ok.
Not checked: no rule judges the status of 3 Rollout.argoproj.io and 1 Cluster.example.com.
)");
}

TEST(TextTest, SuggestsACommandOnlyWhereOneCanHelp) {
  verify::Finding finding = StuckPod("web-1", "it's");
  EXPECT_THAT(TextOf(ReportOf({finding}), {}), Not(HasSubstr("repair")));
  finding.rule = kinds::rule::kPodConditionsWrong;
  EXPECT_EQ(NextCommand(finding, Prod()),
            "truestatus repair --context prod -n 'it'\\''s' pod/web-1");
  finding.cause = {verify::CauseKind::kLostEvent};
  EXPECT_NE(NextCommand(finding, Prod()), "");
  finding.cause = {verify::CauseKind::kStaleCache};
  EXPECT_EQ(NextCommand(finding, Prod()), "");
  finding.cause.reset();
  finding.forbids_nudge = true;
  EXPECT_EQ(NextCommand(finding, Prod()), "");
  finding.forbids_nudge = false;
  finding.verdict = Verdict::kSuspect;
  EXPECT_EQ(NextCommand(finding, Prod()), "");
  finding.verdict = Verdict::kWrong;
  finding.rule = kinds::rule::kPodTerminalButReady;
  EXPECT_NE(NextCommand(finding, Prod()), "");
  finding.rule = verify::rule::kPodReadyOnDeadNode;
  EXPECT_EQ(NextCommand(finding, Prod()), "");
  finding.rule = kinds::rule::kStaticPodMismatch;
  finding.fields = {{"status.phase", "Pending", "Running"}};
  EXPECT_EQ(NextCommand(finding, Prod()), "");
}

TEST(TextTest, ShowsAnIncidentAsOneBlock) {
  verify::Report report = ReportOf({StuckPod("a"), StuckPod("b", "other"), StuckPod("c")});
  report.incidents = {{"kubelet", {"kubelet", "node-1"}, "node-1 is deaf", "Restart it.", {1, 2}}};
  const std::string text = TextOf(report);
  EXPECT_THAT(text, testing::StartsWith("WRONG    2 findings, one cause: node-1 is deaf"));
  EXPECT_THAT(text, HasSubstr("- pod/b in other says"));
  EXPECT_THAT(text, HasSubstr("repair --context prod -A\n"));
  EXPECT_THAT(text, HasSubstr("WRONG    pod/a in shop"));
  EXPECT_THAT(text, Not(HasSubstr("WRONG    pod/c")));
}

TEST(TextTest, StaysShortWhenThousandsAreWrong) {
  std::vector<verify::Finding> findings;
  findings.reserve(3000);
  for (int number = 0; number < 3000; ++number)
    findings.push_back(StuckPod(std::to_string(number)));
  verify::Report report = ReportOf(std::move(findings));
  report.incidents.resize(1);
  report.incidents[0].findings.resize(1000);
  std::iota(report.incidents[0].findings.begin(), report.incidents[0].findings.end(), 0);
  const std::string text = TextOf(report);
  EXPECT_LT(std::ranges::count(text, '\n'), 120);
  EXPECT_THAT(text, HasSubstr("- and 995 more"));
  EXPECT_THAT(text, HasSubstr("and 1971 more of pod-stuck-not-ready"));
  EXPECT_THAT(text, HasSubstr("3000 wrong, 35 ok."));
}

TEST(TextTest, GivesWhatIsSettlingOneLine) {
  verify::Finding finding = StuckPod("a");
  finding.verdict = Verdict::kSettling;
  verify::Report report = ReportOf({finding});
  EXPECT_THAT(TextOf(report), testing::StartsWith("settling pod/a"));
  EXPECT_THAT(TextOf(report), Not(HasSubstr("blame")));
  EXPECT_THAT(TextOf(report), Not(HasSubstr("--now")));
  report.now_source = verify::NowSource::kNewestEvent;
  EXPECT_THAT(TextOf(report), HasSubstr("--now"));
}

TEST(TextTest, LetsNoNameDriveTheTerminal) {
  const std::string evil = "a\x1b[2J\nb";
  verify::Finding finding = StuckPod(evil, evil);
  finding.summary = finding.advice = finding.blame.instance = finding.evidence[0] = evil;
  verify::Report report = ReportOf({finding});
  report.gaps = {{"", "", "unreadable", evil}};
  report.notes = {evil};
  report.stale_caches = {{.server = evil, .witness = evil}};
  EXPECT_THAT(TextOf(report), Not(HasSubstr("\x1b")));
  EXPECT_THAT(TextOf(report), Not(HasSubstr("\nb")));
  EXPECT_THAT(TextOf(report, {.style = {.colour = true}}), HasSubstr("\x1b[1;31mWRONG\x1b[0m"));
}

TEST(WordsTest, GathersGapsThatAreAlike) {
  const std::vector<model::Gap> gaps{
      {"Job", "a", "forbidden", "403"},  {"Job", "b", "forbidden", "403 too"},
      {"Endpoints", "a", "forbidden"},   {"Endpoints", "b", "forbidden"},
      {"Node", "", "not-listed"},        {"", "", "unreadable", "x.json: cut off"},
      {"Pod", "a", "of-tomorrow", "why"}};
  EXPECT_THAT(GapTexts(gaps), ElementsAre("you may not list Endpoints and Jobs in a and b",
                                          "the input has no Nodes", "Pods in a: of-tomorrow (why)",
                                          "a file could not be read (x.json: cut off)"));
}

TEST(WordsTest, CapitalisesNoName) {
  EXPECT_EQ(Sentence("its node is gone"), "Its node is gone.");
  EXPECT_EQ(Sentence("node-1 is gone."), "node-1 is gone.");
}

TEST(WrapTest, CountsCodePointsAndKeepsLongWordsWhole) {
  EXPECT_THAT(Wrap("éé é abcdefg b\n\nc", 4), ElementsAre("éé é", "abcdefg", "b", "", "c"));
  EXPECT_EQ(Shorten("ééééé", 5), "ééééé");
  EXPECT_EQ(Shorten("éééééé", 5), "éé...");
}

}  // namespace
}  // namespace truestatus::report
