#include "verify/clocks.h"

#include <gtest/gtest.h>

#include "verify/context.h"
#include "verify/world.h"

namespace truestatus::verify {
namespace {

constexpr std::string_view kManager = model::kControllerManagerLease;

model::Lease Renewed(std::string_view name, Time at, uint64_t version = 0) {
  const bool of_node = name.starts_with("node-");
  model::Lease lease{MetaNamed(name), Symbol("holder"), kLongAgo, at, of_node ? 40s : 15s};
  lease.meta.ns = Symbol(of_node ? model::kNodeLeaseNamespace : model::kSystemNamespace);
  lease.meta.touched = at;
  lease.meta.resource_version = version;
  return lease;
}

std::string Alarms(const Report& report) {
  const bool stopped = report.Find(CauseKind::kControllerManagerStopped) != nullptr;
  return Digest(report) + (stopped ? "|stopped" : "");
}

TEST(ClocksTest, InADumpNoNodesClockCondemnsAnother) {
  const struct {
    const char* name;
    std::vector<model::Object> leases;
    const char* alarms;
  } cases[] = {
      {"a fast clock",
       {Renewed("node-1", kNow, 10), Renewed("node-2", kNow + 5min, 12),
        Renewed(kManager, kNow, 11)},
       ""},
      {"a fast clock, and only nodes",
       {Renewed("node-1", kNow, 10), Renewed("node-2", kNow + 5min, 12)},
       ""},
      {"a slow clock that wrote last",
       {Renewed("node-1", kNow - 5min, 12), Renewed(kManager, kNow, 11)},
       ""},
      {"slow or dead",
       {Renewed("node-1", kNow - 5min, 10), Renewed(kManager, kNow, 11)},
       "suspect node-ready-without-heartbeat node/node-1"},
      {"two nodes agree against a third, and against the controller manager",
       {Renewed(kManager, kNow - 9min, 5), Renewed("node-1", kNow - 5min, 10),
        Renewed("node-2", kNow, 90), Renewed("node-3", kNow, 91)},
       "wrong node-ready-without-heartbeat node/node-1|stopped"},
  };
  for (const auto& want : cases) {
    World world;
    world.more = want.leases;
    const model::Cluster cluster = world.Build();
    const Options options{NewestEvent(cluster).time(), NowSource::kNewestEvent};
    EXPECT_EQ(Alarms(JudgeAll(cluster, {}, options)), want.alarms) << want.name;
  }
}

TEST(ClocksTest, AFastClockDoesNotSetTheTimeOfADump) {
  World world;
  world.more = {Renewed("node-1", kNow, 10), Renewed("node-2", kNow + 5min, 12),
                Renewed(kManager, kNow, 11)};
  EXPECT_EQ(NewestEvent(world.Build()).time(), kNow);
}

// As a live reader would.
void Hear(model::Cluster& cluster, const model::Lease& lease, Time date) {
  cluster.heartbeats.Hear(lease, date);
  cluster.Put(lease);
}

TEST(ClocksTest, LiveALeaseIsAliveIfItAdvances) {
  for (const bool advances : {true, false}) {
    model::Cluster cluster = World().Build();
    const auto alarms_at = [&](Time now) { return Alarms(JudgeAll(cluster, {}, {now})); };
    Hear(cluster, Renewed("node-1", kNow - 5min), kNow);
    EXPECT_EQ(LateLeases(cluster, kNow).size(), 1);
    EXPECT_EQ(alarms_at(kNow), "");
    Hear(cluster, Renewed("node-1", kNow - 5min + (advances ? 10s : 0s)), kNow + 10s);
    EXPECT_TRUE(LateLeases(cluster, kNow + 12s).empty());
    EXPECT_EQ(alarms_at(kNow + 12s),
              advances ? "" : "wrong node-ready-without-heartbeat node/node-1");
  }
}

TEST(ClocksTest, ADateHeaderThatIsOffIsSetByTheServersStamps) {
  for (const Seconds ahead : {90s, -90s, 0s}) {
    model::Cluster cluster = World().Build();
    for (const Time now : {kNow, kNow + 2s}) {
      model::Lease lease = Renewed(kManager, now);
      lease.meta.spec_written = now;
      Hear(cluster, lease, now + ahead);
      EXPECT_EQ(Alarms(JudgeAll(cluster, {}, {cluster.heartbeats.ClusterTime(now + ahead)})), "");
    }
    const Seconds error = cluster.heartbeats.ClusterTime(kNow + ahead) - kNow;
    EXPECT_LE(std::chrono::abs(error), 2s) << ahead.count();
  }
}

}  // namespace
}  // namespace truestatus::verify
