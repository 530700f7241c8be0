#include "repair/run.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "support/api_server.h"

namespace truestatus::repair {
namespace {

using testing::ElementsAre;

class CarryOutTest : public testing::Test {
 protected:
  CarryOutTest() {
    plane_.Renew(ControllerManagerLeaseManifest(), 2s);
    plane_.Renew(NodeLeaseManifest(), 10s);
    Break("web");
  }

  void Break(const std::string& name) {
    plane_.Put(PodManifest(WorkloadManifest("ReplicaSet", name)));
    plane_.Put(WorkloadManifest("ReplicaSet", name, 0));
  }

  void Mend() { plane_.Put(WorkloadManifest("ReplicaSet", "web")); }

  // "repaired: conflict written", for each finding.
  std::vector<std::string> Repair(const Settings& settings = {}) {
    const kube::Client client = plane_.Client();
    const live::Request request{.scope = {.ns = "shop"}};
    run_ = CarryOut(client, request, live::Examine(client, request).value(), settings, {},
                    stop_.get_token());
    std::vector<std::string> lines;
    for (const Entry& entry : run_.entries) {
      lines.push_back(std::string(Name(entry.outcome)) + ":");
      for (const Attempt& one : entry.attempts) lines.back() += " " + std::string(Name(one.fate));
    }
    return lines;
  }

  ControlPlane plane_;
  std::stop_source stop_;
  repair::Run run_;
};

TEST_F(CarryOutTest, NudgesOnceAndSeesItStayRight) {
  plane_.after_patch = [&] { plane_.After(1900ms, [&] { Mend(); }); };
  EXPECT_THAT(Repair(), ElementsAre("repaired: written"));
  EXPECT_EQ(run_.entries.at(0).took, 2s);
  EXPECT_EQ(plane_.Asked("create events"), 1);
  EXPECT_TRUE(run_.LeavesNothingWrong());
}

TEST_F(CarryOutTest, JudgesAgainAfterAConflict) {
  plane_.before_patch = [&] {
    if (plane_.Asked("patch replicasets/web") == 1) Break("web");
  };
  plane_.after_patch = [&] { Mend(); };
  EXPECT_THAT(Repair(), ElementsAre("repaired: conflict written"));
  EXPECT_EQ(run_.writes, 1);
}

TEST_F(CarryOutTest, KeepsToItsCap) {
  Break("api");
  EXPECT_THAT(Repair({.max_writes = 1}), ElementsAre("not-repaired: written", "not-repaired:"));
  EXPECT_FALSE(run_.LeavesNothingWrong());
}

TEST_F(CarryOutTest, ARefusalEndsOnlyThatRepair) {
  Break("api");
  plane_.forbidden = {"patch replicasets"};
  EXPECT_THAT(Repair(), ElementsAre("not-repaired: refused", "not-repaired: refused"));
  EXPECT_EQ(run_.writes, 0);
}

TEST_F(CarryOutTest, WritesNothingUnderAFrozenCache) {
  plane_.CacheOf(kServerB, "replicasets").frozen = true;
  Break("web");
  EXPECT_THAT(Repair(), ElementsAre("not-repaired:"));
  EXPECT_EQ(plane_.Asked("patch replicasets/web"), 0);
}

TEST_F(CarryOutTest, AStopDoesNotComeBetweenAWriteAndItsEvent) {
  plane_.after_patch = [&] { stop_.request_stop(); };
  EXPECT_THAT(Repair(), ElementsAre("not-repaired: written"));
  EXPECT_EQ(plane_.Asked("create events"), 1);
  EXPECT_EQ(run_.failure.value_or(Error()).code, ErrorCode::kCancelled);
}

}  // namespace
}  // namespace truestatus::repair
