#include "monitor/freshness.h"

#include <gtest/gtest.h>

namespace truestatus::monitor {
namespace {

using live::CacheState;

live::CacheResult Probed(const std::string& server, CacheState state) {
  live::CacheResult result{.server = server, .resource = "pods", .state = state};
  if (state == CacheState::kStale) result.proof = {.server = server, .resource = "pods"};
  return result;
}

// One letter for each server: "f" is fresh, "s" stale, and "d" fresh but now down.
Freshness FreshnessOf(std::string_view states) {
  live::ApiServers servers;
  std::vector<live::CacheResult> results;
  for (size_t at = 0; at < states.size(); ++at) {
    servers.all.push_back({.address = std::to_string(at)});
    results.push_back(Probed(std::to_string(at),
                             states[at] == 's' ? CacheState::kStale : CacheState::kNotObserved));
  }
  Freshness freshness;
  freshness.SetServers(servers);
  freshness.Record(results);
  for (size_t at = 0; at < states.size(); ++at) {
    freshness.SetReachable(std::to_string(at), states[at] != 'd');
  }
  return freshness;
}

TEST(FreshnessTest, TakesAStaleServerOutOnlyWhileAnotherCanServe) {
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"ff", "kk"}, {"fs", "k-"}, {"ssf", "--k"}, {"s", "k"}, {"ss", "kk"}, {"sd", "kk"},
  };
  for (const auto& [states, want] : cases) {
    const Freshness freshness = FreshnessOf(states);
    std::string kept;
    for (size_t at = 0; at < states.size(); ++at) {
      kept += freshness.Ask(std::to_string(at)).keep ? 'k' : '-';
    }
    EXPECT_EQ(kept, want) << states;
  }
}

TEST(FreshnessTest, KeepsAServerThatItDoesNotKnowWithoutCallingItFresh) {
  const Freshness::Answer answer = FreshnessOf("fs").Ask("10.0.0.9:6443");
  EXPECT_TRUE(answer.keep);
  EXPECT_TRUE(answer.text.starts_with("unknown"));
}

TEST(FreshnessTest, AProofOutlastsAFailedProbeButNotARetraction) {
  Freshness freshness = FreshnessOf("fs");
  freshness.Record(std::vector{Probed("1", CacheState::kUnreachable)});
  ASSERT_EQ(freshness.Proofs().size(), 1);
  freshness.Retract(freshness.Proofs().front());
  EXPECT_TRUE(freshness.Ask("1").keep);
}

}  // namespace
}  // namespace truestatus::monitor
