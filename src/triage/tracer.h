#pragma once

#include <deque>
#include <map>
#include <string>
#include <unordered_map>
#include <vector>

#include "explain/tree_builder.h"
#include "kinds/rollout/holds.h"
#include "triage/summary.h"

namespace truestatus::triage {

using Key = model::ObjectKey;
using Keys = std::vector<Key>;

// What keeps one object from being done. With no causes and neither flag, it is well.
struct Trail {
  std::map<size_t, Keys> causes;  // By position, each with the objects on the way down to it.
  bool young = false;
  bool unknown = false;
  std::string glance;
  Impact impact = Impact::kStuck;

  // Takes on what holds an object that it waits for. Returns whether anything does.
  bool Add(const Trail& below);
};

// Follows objects down to their root causes, each object once.
class Tracer {
 public:
  explicit Tracer(const verify::Examination& examination);

  const Trail& Follow(const Key& key);
  bool HasFollowed(const Key& key) const { return trails_.contains(key); }
  // What would keep a drain of it from ending, whether or not it is cordoned.
  std::vector<Cause> DrainBlockers(const model::Node& node);

  std::deque<Cause> causes;
  std::set<Lack> lacks;

 private:
  using Index = std::unordered_map<Key, Keys>;

  // tracer.cpp. Causes with the same code and `identity` are one.
  Trail Blame(const std::string& identity, Cause cause);
  Trail Dispatch(const Key& key, const model::Meta& meta);
  void AddFindings(const verify::Report& report);
  Trail OfCustom(const Key& key);
  // Whether the input has that list. If not, it is noted in `lacks`.
  bool Has(model::Kind kind, const model::Symbol& ns);
  // Whether it began within the grace, or ten times that for what is usual while something starts.
  bool IsYoung(model::Stamp since, bool routine = false) const;
  // For a trouble that is plain to see. A dump that does not say when it was taken may be much
  // later than its last event.
  bool IsKnownToBeYoung(model::Stamp since) const { return knows_time_ && IsYoung(since); }
  const Keys& Owned(const Key& owner);

  // pods.cpp
  Trail OfPod(const model::Pod& pod);
  Trail OfUnscheduled(const model::Pod& pod, Cause cause);
  Trail OfContainers(const model::Pod& pod, const explain::Reason& reason, Cause cause);

  // workloads.cpp
  Trail OfWorkload(const Key& key, const model::Meta& meta);
  Trail OfHolds(const Key& key, const std::vector<kinds::Hold>& holds);
  Trail OfRefusal(const Key& owner, const explain::Reason& reason);
  Trail OfCronJob(const Key& key);
  Trail OfAutoscaler(const Key& key);

  // traffic.cpp
  Trail OfService(const Key& key);
  Trail OfUse(const Key& user, const model::ServiceUse& use);
  Trail OfWebhook(const std::string& name);
  Trail OfAPIService(const Key& key);

  // selectors.cpp
  Trail OfEmptyService(const Key& key);

  // storage.cpp
  Trail OfClaimsOf(const model::Pod& pod);
  Trail OfClaim(const Key& key);
  Trail OfAttachment(const Key& key);
  const Keys& UsersOf(const Key& claim_or_volume);

  // nodes.cpp
  Trail OfNode(const model::Node& node);
  Trail OfAilingNode(const model::Symbol& name);
  const std::vector<std::string>& AilingNodes();

  // deletions.cpp
  Trail OfDeletion(const Key& key, const model::Meta& meta);
  Trail OfFinalizer(const Key& key, const model::Meta& meta, model::Label finalizer);
  Trail OfNamespace(const model::Namespace& ns);

  explain::TreeBuilder builder_;
  const model::Cluster& cluster_;
  const status::Facts& facts_;
  bool knows_time_;
  std::unordered_map<Key, Trail> trails_;
  std::unordered_map<std::string, size_t> positions_;
  std::unordered_map<Key, Trail> false_statuses_;
  std::unordered_map<Key, const verify::Finding*> suspicions_;  // Also by what they affect.
  Trail outages_;

  // Each is made in one pass, when it is first needed.
  std::optional<Index> owned_;
  std::optional<Index> users_;
  std::optional<std::unordered_map<model::Symbol, Keys>> deleted_in_;
  std::optional<std::unordered_map<std::string, Keys>> by_template_label_;
  std::optional<Trail> unavailable_apis_;
  std::optional<std::vector<std::string>> ailing_nodes_;
};

// The built-in workload at the top of its owners, or else the pod itself.
Key WorkloadOf(const model::Pod& pod, const model::Cluster& cluster);
// "shop/pod/web-1"
std::string IdOf(const Key& key);
// {verb, "pod/web-1", "-n", "shop"}
std::vector<std::string> Kubectl(const char* verb, const Key& key);

}  // namespace truestatus::triage
