#include "rollout/decide.h"

#include <gtest/gtest.h>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/pod/pod.h"
#include "kinds/replica_set.h"
#include "verify/rules.h"

namespace truestatus::rollout {
namespace {

namespace rule = verify::rule;

Assessment Says(Stage counts, std::optional<Stage> pods) {
  Assessment assessment{.counts = {counts, "by counts"}};
  if (pods) assessment.pods = {*pods, "by pods"};
  return assessment;
}

std::vector<verify::Finding> WrongBy(std::string_view rule) {
  return {{.rule = rule,
           .object = {{model::Pod::kKind, {}, model::Symbol("p")}},
           .summary = "is wrong"}};
}

struct DecideCase {
  std::string_view name;
  Situation situation;
  Action action;
  std::string_view line;
};

void ExpectDecisions(const Policy& policy, std::initializer_list<DecideCase> cases) {
  for (const DecideCase& want : cases) {
    SCOPED_TRACE(want.name);
    const Decision got = Decide(want.situation, policy);
    EXPECT_EQ(got.action, want.action);
    EXPECT_EQ(got.line, want.line);
  }
}

class DecideTest : public testing::Test {
 protected:
  const Assessment done = Says(Stage::kDone, Stage::kDone);
  const Assessment under_way = Says(Stage::kUnderWay, Stage::kUnderWay);
  const Assessment unobserved = Says(Stage::kUnobserved, Stage::kUnobserved);
  const Assessment counts_behind = Says(Stage::kUnderWay, Stage::kDone);
  const Assessment counts_ahead = Says(Stage::kDone, Stage::kUnderWay);
  const Assessment overdue_but_done = Says(Stage::kOverdue, Stage::kDone);
  const std::vector<verify::Finding> stuck_count = WrongBy(kinds::rule::kDaemonSetStatusWrong);
};

TEST_F(DecideTest, Watching) {
  ExpectDecisions(
      {}, {{"both are done", {done}, Action::kSucceed, "by counts"},
           {"neither is done", {under_way}, Action::kWait},
           {"the pods cannot be read", {Says(Stage::kDone, {})}, Action::kSucceed, "by counts"},
           {"a refusal", {Says(Stage::kRefused, Stage::kRefused)}, Action::kFail, "by counts"},
           {"overdue", {Says(Stage::kOverdue, Stage::kUnderWay)}, Action::kFail, "by counts"},
           {"counts alone are no success", {counts_ahead, {}, Seconds{999}}, Action::kWait},
           {"nor once they are proven wrong",
            {counts_ahead, {}, {}, true, WrongBy(kinds::rule::kReplicaSetStatusWrong)},
            Action::kWait},
           {"time alone proves no count stuck", {counts_behind, {}, Seconds{999}}, Action::kWait},
           {"a proven stuck count",
            {counts_behind, {}, {}, true, stuck_count},
            Action::kOverrule,
            "by pods"},
           {"its pods have not been read afresh",
            {counts_behind, {}, {}, false, stuck_count},
            Action::kWait},
           {"fresh reads find nothing wrong", {counts_behind, {}, {}, true}, Action::kWait},

           {"a wrong pod is no stuck count",
            {counts_behind, {}, {}, true, WrongBy(kinds::rule::kPodPhaseWrong)},
            Action::kWait},
           {"overdue with its pods done is looked into", {overdue_but_done}, Action::kWait},
           {"and fails if no count is stuck",
            {overdue_but_done, {}, {}, true},
            Action::kFail,
            "by counts"},
           {"and succeeds if one is",
            {overdue_but_done, {}, {}, true, stuck_count},
            Action::kOverrule,
            "by pods"}});
}

TEST_F(DecideTest, NotWatching) {
  ExpectDecisions(
      {.watch = false},
      {{"unfinished", {under_way}, Action::kLeave, "by counts"},
       {"a split is looked into first", {counts_ahead}, Action::kWait},
       {"no success is claimed against the pods",
        {counts_ahead, {}, {}, true},
        Action::kLeave,
        "by pods"},
       {"lag is no success", {counts_behind, {}, {}, true}, Action::kLeave, "by counts"}});
}

TEST_F(DecideTest, FailingFast) {
  const Hold slow{"pod/p", {.summary = "starts"}};
  const Hold crashing{"pod/p", {.summary = "crashes", .hopeless = true}};
  const Hold replaced{"pod/p", crashing.reason, true};
  const Hold refused{"1 missing pod", {.summary = "quota", .hopeless = true}, false, true};
  const Hold stuck{"pod/p", {.why = explain::Why::kStuckNotReady}};
  const std::vector<verify::Finding> stuck_pod = WrongBy(kinds::rule::kPodStuckNotReady);
  Assessment paused = under_way;
  paused.held_by_pause = true;
  ExpectDecisions({}, {{"only when asked to", {under_way, {crashing}}, Action::kWait}});
  ExpectDecisions(
      {.fail_fast = true},
      {{"a slow pod", {under_way, {slow}, Seconds{999}}, Action::kWait},
       {"a hopeless pod",
        {under_way, {slow, crashing}},
        Action::kFail,
        "waiting is useless: pod/p: crashes"},
       {"a broken pod that the rollout replaces", {under_way, {replaced}}, Action::kWait},
       {"a broken pod of the spec before", {unobserved, {crashing}}, Action::kWait},
       {"a fresh refusal", {under_way, {refused}, Seconds{29}}, Action::kWait},
       {"a refusal while pods move", {under_way, {refused, slow}, Seconds{30}}, Action::kWait},
       {"a lasting refusal",
        {under_way, {refused}, Seconds{30}},
        Action::kFail,
        "waiting is useless: 1 missing pod: quota"},
       {"paused", {paused}, Action::kFail, "waiting is useless: it is paused"},
       {"a pod that seems stuck", {under_way, {stuck}}, Action::kWait},
       {"a pod proven stuck",
        {under_way, {stuck}, {}, true, stuck_pod},
        Action::kFail,
        "waiting is useless: pod/p is wrong"},
       {"a stuck pod that is not waited for",
        {under_way, {slow}, {}, true, stuck_pod},
        Action::kWait},
       {"a cache that only lags",
        {unobserved, {}, {}, false, {}, {{.staleness = model::Staleness::kLagging}}},
        Action::kWait}});
  const Situation frozen{unobserved, {}, {}, false, {}, {{.staleness = model::Staleness::kFrozen}}};
  EXPECT_EQ(Decide(frozen, {.fail_fast = true}).action, Action::kFail);
}

}  // namespace
}  // namespace truestatus::rollout
