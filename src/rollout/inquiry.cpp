#include "rollout/inquiry.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/replica_set.h"
#include "live/examine.h"
#include "live/probe.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

// Less than `caches` allows, since the spec has been waiting already and a timeout may be near.
constexpr Seconds kProbePatience{5};

verify::Scope ScopeOf(const model::ObjectKey& workload) {
  return {.ns = workload.ns.str(), .targets = {{workload.kind, workload.name.str()}}};
}

// A list can come from a cache with a hole, and a success against the counts must not.
Result<> RereadCounts(const kube::Client& client, const model::ObjectKey& workload,
                      verify::Examination& examination) {
  std::vector<model::ObjectKey> units{workload};
  if (const model::Meta* meta = examination.cluster.FindMeta(workload)) {
    for (const kinds::ReplicaSet* set : examination.cluster.OwnedBy<kinds::ReplicaSet>(*meta)) {
      units.push_back(model::KeyOf(*set));
    }
  }
  return live::Reread(client, units, examination);
}

}  // namespace

Result<verify::Examination> ExamineWorkload(const kube::Client& client,
                                            const model::ObjectKey& workload, const Policy& policy,
                                            bool one_look, const std::stop_token& stop) {
  return live::Examine(client.Cancellable(stop), {.scope = ScopeOf(workload),
                                                  .grace = policy.grace,
                                                  .one_look = one_look,
                                                  .always_read_blockers = true});
}

Inquiry Inquire(const kube::Client& client, const model::ObjectKey& workload, const Policy& policy,
                const std::stop_token& stop) {
  Result<verify::Examination> examination =
      ExamineWorkload(client, workload, policy, !policy.watch, stop);
  if (!examination) return {.failure = examination.error()};
  const auto assess = [&] {
    return Assess(examination->cluster, workload, examination->options.now, policy.revision);
  };
  Proof proof{.assessment = assess()};
  std::ranges::copy_if(
      examination->report.findings, std::back_inserter(proof.wrong),
      [](const verify::Finding& finding) { return finding.verdict == verify::Verdict::kWrong; });
  if (proof.assessment && proof.assessment->pods_done() && !proof.wrong.empty()) {
    if (Result<> read = RereadCounts(client.Cancellable(stop), workload, *examination); !read) {
      return {.failure = read.error()};
    }
    proof.assessment = assess();
  }
  return {.proof = std::move(proof),
          .now = examination->options.now,
          .sightings = std::move(examination->sightings)};
}

CacheNews ProbeFeeds(const kube::Client& client, const model::ObjectKey& workload,
                     const std::stop_token& stop) {
  const Result<live::ApiServers> servers = live::FindApiServers(client.Cancellable(stop));
  if (!servers) return {.otherwise = "could not probe the watch caches: " + servers.error().what};
  const std::array resources{kube::ResourceOf(workload.kind)};
  const std::vector<live::CacheResult> results =
      live::ProbeCaches(client.Cancellable(stop), *servers, resources,
                        {.ns = workload.ns.str(), .patience = kProbePatience});
  const auto probed =
      std::ranges::count(results, live::CacheState::kNotObserved, &live::CacheResult::state);
  CacheNews news{.stale = live::Proofs(results)};
  if (probed == 0) {
    news.otherwise =
        fmt::format("could not probe any API server's cache of {}{}", resources[0].Name(),
                    results.empty() ? "" : ": " + results.front().detail);
  } else {
    news.otherwise = fmt::format(
        "no stale cache of {} was found on {}{}; the controller manager may be stopped or busy",
        resources[0].Name(), Count(probed, "API server"),
        servers->running ? fmt::format(" of {}", *servers->running) : "");
  }
  return news;
}

}  // namespace truestatus::rollout
