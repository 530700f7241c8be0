#pragma once

#include <string>
#include <utility>
#include <vector>

#include "kinds/replica_set.h"
#include "model/cluster.h"
#include "verify/report.h"
#include "verify/rules.h"

namespace truestatus {
inline namespace fixtures {

inline constexpr Time kStart{Seconds(1'800'000'000)};

inline model::Cluster ListedCluster() {
  model::Cluster cluster;
  cluster.server_version = "v1.34.3";
  for (const model::Kind kind : model::AllKinds()) {
    cluster.coverage.Listed(kind, "", model::Extent::kProven);
  }
  return cluster;
}

inline model::Meta SampleMeta(const std::string& name) {
  return {.resource_version = 7,
          .ns = model::Symbol("shop"),
          .name = model::Symbol(name),
          .uid = model::Symbol("uid-" + name),
          .created = kStart - Seconds(3600)};
}

// It has no pods, so its status is right only if it says so.
inline kinds::ReplicaSet SampleSet(const std::string& name, int32_t says_replicas = 0) {
  kinds::ReplicaSet set;
  set.meta = SampleMeta(name);
  set.replicas = 0;
  set.status.replicas = says_replicas;
  return set;
}

inline verify::Finding WrongCount(const kinds::ReplicaSet& set) {
  return {.rule = kinds::rule::kReplicaSetStatusWrong,
          .verdict = verify::Verdict::kWrong,
          .since = kStart - Seconds(60),
          .object = {model::KeyOf(set), set.meta.uid},
          .summary = "says 1 pod, but has none"};
}

inline verify::Report ReportAt(int second, std::vector<verify::Finding> findings = {}) {
  return {.now = kStart + Seconds(second), .findings = std::move(findings)};
}

}  // namespace fixtures
}  // namespace truestatus
