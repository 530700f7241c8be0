#pragma once

#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <vector>

#include "node/evidence.h"
#include "node/tracked_pod.h"
#include "verify/report.h"

namespace truestatus::node {

// One round of questions to the kubelet.
struct KubeletNews {
  Result<PodList> pods;
  Result<kube::ProbeSample> counters;
  Time asked;
};

struct Census {
  size_t pods = 0;
  size_t corrected = 0;
  size_t unverified = 0;
  bool kubelet_answers = true;
  bool counters_answer = true;
};

// What is known of one node. It does no I/O and reads no clock; for one thread at a time.
class View {
 public:
  View(std::string node, std::vector<std::string> local_addresses)
      : node_(std::move(node)), local_addresses_(std::move(local_addresses)) {}

  const std::string& node() const { return node_; }

  void Hear(KubeletNews news);
  // `runtime` must have been read after the last news was asked for. Otherwise a container that has
  // only just started would seem to have vanished.
  void Refresh(RuntimePods runtime, Time now);

  std::vector<ProbeOrder> DueProbes(Time now);
  void Record(const ProbeOutcome& outcome, Time now);

  // These are as of the last Refresh.
  std::shared_ptr<const std::string> pod_list() const { return pod_list_; }
  std::vector<PodEvidence> Evidence(const std::set<std::string>& uids) const;
  // The kubelet's word, judged by the runtime's.
  verify::Report Judge(const verify::Options& options) const;
  Census Count() const;
  // Those that the kubelet lists, and those that it has stopped listing while they run on.
  PodList Specs() const;
  // Why the list is not to be served, if it is not.
  std::optional<Error> Incomplete() const;

 private:
  struct Dropped {
    std::shared_ptr<const ListedPod> pod;
    Time last_listed;
  };

  void NoteDropped(const PodList& listed);
  void FindHostAddress();

  std::string node_;
  std::vector<std::string> local_addresses_;
  PodList listed_;
  Time listed_at_;
  std::map<std::string, Dropped, std::less<>> dropped_;  // By UID, while their sandbox lives.
  std::optional<Error> kubelet_failure_;
  Surroundings surroundings_;
  std::map<std::string, TrackedPod, std::less<>> pods_;  // By UID.
  size_t unlisted_ = 0;    // Pods that run, but that we have no spec of.
  size_t overlooked_ = 0;  // Those of them that are older than the kubelet's list.
  std::shared_ptr<const std::string> pod_list_;
};

// How a finding names what the agent has seen.
std::string RuntimeSource(std::string_view node);

}  // namespace truestatus::node
