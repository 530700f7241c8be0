#pragma once

#include <map>
#include <memory>
#include <string>
#include <vector>

#include "model/witness.h"
#include "node/prober.h"
#include "node/true_pod.h"

namespace truestatus::node {

// What holds for every pod of the node.
struct Surroundings {
  std::string host_ip;
  bool in_host_network = false;  // We are, so loopback and `host_ip` lead to pods that are.
  kube::ProbeSample counters;
  Time counters_sampled;
  bool counters_down = false;
};

// One pod over time: its probes, and the true form of it.
class TrackedPod {
 public:
  // Whether the true pod has changed. `spec_from` is as in PodFacts.
  bool Update(std::shared_ptr<const ListedPod> listed, model::Stamp spec_from, RuntimePod runtime,
              const Surroundings& surroundings, Time now);

  void AddDueProbes(const Surroundings& surroundings, Time now, std::vector<ProbeOrder>& orders);
  void Record(const ProbeOutcome& outcome, Time now);

  // These are good after the first Update.
  const ListedPod& listed() const { return *listed_; }
  const TruePod& true_pod() const { return true_pod_; }
  std::vector<model::ContainerWitness> Testify() const;

 private:
  // What one container that runs has shown, and the kubelet may not show again.
  struct History {
    bool past_hook = false;
    bool started = false;  // By a startup probe that we know to have passed.
    // The start of the last kubelet under which it was seen to wait for its startup probe.
    model::Stamp unstarted_under;
    model::Stamp startup_skipped;
  };

  void KeepVanishedExits(RuntimePod& runtime) const;
  void TrackProbes(PodFacts& facts, const Surroundings& surroundings, Time now);
  bool TakesStartOnTrust(const ProbeSpec& spec, const std::string& container_id,
                         const Surroundings& surroundings);
  void NoteStartup(const ProbeTracker& tracker, const std::string& container_id,
                   const Surroundings& surroundings, ContainerProbes& probes);
  void TrackHooks(PodFacts& facts);
  std::vector<std::string> OwnAddresses(const Surroundings& surroundings) const;

  std::shared_ptr<const ListedPod> listed_;
  PodFacts facts_;
  std::map<ProbeId, ProbeTracker> trackers_;
  std::map<std::string, History> histories_;  // By container id.
  TruePod true_pod_;
};

}  // namespace truestatus::node
