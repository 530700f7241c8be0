#include "rollout/decide.h"

#include <gtest/gtest.h>

#include <functional>
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/stateful_set/stateful_set.h"

namespace truestatus::rollout {
namespace {

using model::Symbol;

template <typename T>
struct StockCase {
  std::function<void(T&)> change;
  Stage stage;
  std::string_view line;
  int64_t revision = 0;
};

template <typename T>
void ExpectReadings(T finished, std::initializer_list<StockCase<T>> cases) {
  finished.meta.name = Symbol("web");
  finished.meta.generation = finished.observed_generation = 2;
  for (const StockCase<T>& want : cases) {
    SCOPED_TRACE(want.line);
    T workload = finished;
    want.change(workload);
    const Reading got = ReadStatus(workload, want.revision);
    EXPECT_EQ(got.line, want.line);
    EXPECT_EQ(got.stage, want.stage);
  }
}

TEST(ReadStatusTest, Deployment) {
  kinds::Deployment finished{{}, 3};
  finished.meta.annotations = {{model::annotation::kRevision, "4"}};
  finished.status = {3, 3, 3, 3};
  const model::Condition overdue{Symbol("Progressing"), model::Truth::kFalse,
                                 Symbol("ProgressDeadlineExceeded")};
  ExpectReadings<kinds::Deployment>(
      finished,
      {{[](auto&) {}, Stage::kDone, R"(deployment "web" successfully rolled out)", 4},
       {[](auto&) {}, Stage::kRefused,
        "desired revision (3) is different from the running revision (4)", 3},
       {[](auto& it) { it.meta.annotations = {}; }, Stage::kRefused,
        "desired revision (1) is different from the running revision (0)", 1},
       {[&](auto& it) { it.conditions = {overdue}; }, Stage::kOverdue,
        R"(deployment "web" exceeded its progress deadline)"},
       {[&](auto& it) {
          it.conditions = {overdue};
          it.meta.generation = 3;
        },
        Stage::kUnobserved, "Waiting for deployment spec update to be observed..."},
       {[](auto& it) { it.status.updated = 1; }, Stage::kUnderWay,
        R"(Waiting for deployment "web" rollout to finish: 1 out of 3 new replicas have been )"
        "updated..."},
       {[](auto& it) { it.status.replicas = 5; }, Stage::kUnderWay,
        R"(Waiting for deployment "web" rollout to finish: 2 old replicas are pending )"
        "termination..."},
       {[](auto& it) { it.status.available = 2; }, Stage::kUnderWay,
        R"(Waiting for deployment "web" rollout to finish: 2 of 3 updated replicas are )"
        "available..."}});
}

TEST(ReadStatusTest, DaemonSet) {
  kinds::DaemonSet finished;
  finished.status = {.desired = 3, .available = 3, .updated = 3};
  ExpectReadings<kinds::DaemonSet>(
      finished,
      {{[](auto&) {}, Stage::kDone, R"(daemon set "web" successfully rolled out)", 9},
       {[](auto& it) { it.strategy = kinds::Strategy::kOnDelete; }, Stage::kRefused,
        "rollout status is only available for RollingUpdate strategy type"},
       {[](auto& it) { it.meta.generation = 3; }, Stage::kUnobserved,
        "Waiting for daemon set spec update to be observed..."},
       {[](auto& it) { it.status.updated = 1; }, Stage::kUnderWay,
        R"(Waiting for daemon set "web" rollout to finish: 1 out of 3 new pods have been )"
        "updated..."},
       {[](auto& it) { it.status.available = 2; }, Stage::kUnderWay,
        R"(Waiting for daemon set "web" rollout to finish: 2 of 3 updated pods are available...)"}});
}

TEST(ReadStatusTest, StatefulSet) {
  kinds::StatefulSet finished{{}, 3};
  finished.status = {3, 3, 3, 3, 3, Symbol("web-a"), Symbol("web-a")};
  const auto partition = [](int32_t updated) {
    return [=](kinds::StatefulSet& it) {
      it.has_rolling_update = true;
      it.partition = 1;
      it.status.updated = updated;
    };
  };
  ExpectReadings<kinds::StatefulSet>(
      finished,
      {{[](auto&) {}, Stage::kDone,
        "statefulset rolling update complete 3 pods at revision web-a..."},
       {[](auto& it) { it.strategy = kinds::Strategy::kOnDelete; }, Stage::kRefused,
        "rollout status is only available for RollingUpdate strategy type"},
       {[](auto& it) { it.meta.generation = it.observed_generation = 0; }, Stage::kUnobserved,
        "Waiting for statefulset spec update to be observed..."},
       {[](auto& it) { it.status.ready = 1; }, Stage::kUnderWay,
        "Waiting for 2 pods to be ready..."},
       {partition(1), Stage::kUnderWay,
        "Waiting for partitioned roll out to finish: 1 out of 2 new pods have been updated..."},
       {partition(2), Stage::kDone,
        "partitioned roll out complete: 2 new pods have been updated..."},
       {[](auto& it) { it.status.update_revision = Symbol("web-b"); }, Stage::kUnderWay,
        "waiting for statefulset rolling update to complete 3 pods at revision web-b..."}});
}

}  // namespace
}  // namespace truestatus::rollout
