#include "node/tracked_pod.h"

#include <algorithm>

namespace truestatus::node {
namespace {

using model::Truth;

constexpr ProbeState kNeedsNoProbe{Truth::kTrue, /*current=*/true, /*proven=*/true};

model::ContainerWitness WitnessOfRunning(const cri::Container& container,
                                         const ContainerProbes& probes) {
  model::ContainerWitness witness{.state = model::ContainerState::kRunning,
                                  .since = container.started};
  const ProbeState& deciding =
      probes.startup.passing == Truth::kTrue ? probes.readiness : probes.startup;
  if (deciding.proven) {
    witness.ready = deciding.passing;
    witness.since = std::max({witness.since, probes.startup.since, deciding.since});
  }
  return witness;
}

}  // namespace

bool TrackedPod::Update(std::shared_ptr<const ListedPod> listed, RuntimePod runtime,
                        const Surroundings& surroundings, Time now) {
  const bool relisted = listed != listed_;
  listed_ = std::move(listed);
  if (relisted) {
    for (auto& [id, tracker] : trackers_) tracker.ForgetIfOld(now);
  }
  KeepVanishedExits(runtime);
  PodFacts facts{std::move(runtime), {}, surroundings.host_ip, surroundings.spec_from};
  TrackProbes(facts, surroundings, now);
  if (!relisted && facts == facts_) return false;
  facts_ = std::move(facts);
  true_pod_ = CorrectPod(*listed_, facts_);
  return true;
}

// The runtime forgets a container soon after it ends, perhaps before the kubelet's list tells how.
void TrackedPod::KeepVanishedExits(RuntimePod& runtime) const {
  for (const auto& [name, before] : facts_.runtime.containers) {
    if (!before.newest || before.newest->state != cri::State::kExited) continue;
    Instances& instances = runtime.containers[name];
    if (!instances.newest || instances.newest->created < before.newest->created) instances = before;
  }
}

void TrackedPod::TrackProbes(PodFacts& facts, const Surroundings& surroundings, Time now) {
  for (const auto& [name, instances] : facts.runtime.containers) {
    if (instances.newest && instances.newest->state == cri::State::kRunning) {
      facts.probes[name] = {kNeedsNoProbe, kNeedsNoProbe};
    }
  }
  std::map<ProbeId, ProbeTracker> earlier = std::exchange(trackers_, {});
  for (const ProbeSpec& spec : listed_->probes) {
    const auto probes = facts.probes.find(spec.container);
    if (probes == facts.probes.end()) continue;
    const cri::Container& container = *facts.runtime.containers[spec.container].newest;
    const bool startup = spec.type == kube::ProbeType::kStartup;
    // A container that has started stays so, however old the word of it.
    if (startup && std::ranges::count(listed_->started_ids, container.id) > 0) continue;
    ProbeState& state = startup ? probes->second.startup : probes->second.readiness;
    state = {};
    if (!startup && probes->second.startup.passing != Truth::kTrue) continue;

    const ProbeId id{listed_->claimed.meta.uid.str(), container.id, spec.type};
    trackers_.insert(earlier.extract(id));
    ProbeTracker& tracker = trackers_.try_emplace(id, spec, container, now).first->second;
    const auto& counts = surroundings.counters.counts;
    const auto totals = counts.find({id.pod_uid, spec.container, spec.type});
    tracker.Count(totals != counts.end() ? totals->second : kube::ProbeCounts{},
                  surroundings.counters_sampled);
    state = tracker.StateAt(now);
  }
}

// From the runtime and our own interfaces, never from a status: anyone may have written that.
std::vector<std::string> TrackedPod::OwnAddresses(const Surroundings& surroundings) const {
  const cri::Sandbox* sandbox = facts_.runtime.sandbox.get();
  if (sandbox == nullptr || !sandbox->ready) return {};
  if (listed_->claimed.spec->host_network) {
    if (!surroundings.in_host_network) return {};
    return {surroundings.host_ip, "127.0.0.1", "::1"};
  }
  // The kubelet probes the address of the node's own family.
  std::vector<std::string> ips = sandbox->ips;
  const auto is_ipv6 = [](const std::string& ip) { return ip.find(':') != std::string::npos; };
  std::stable_partition(ips.begin(), ips.end(), [&](const std::string& ip) {
    return is_ipv6(ip) == is_ipv6(surroundings.host_ip);
  });
  return ips;
}

void TrackedPod::AddDueProbes(const Surroundings& surroundings, Time now,
                              std::vector<ProbeOrder>& orders) {
  for (auto& [id, tracker] : trackers_) {
    if (!tracker.TakeTurn(now, surroundings.counters_down)) continue;
    if (std::optional<ProbeTarget> target = AimProbe(tracker.spec(), OwnAddresses(surroundings))) {
      orders.push_back({id, *std::move(target)});
    } else {
      tracker.Record(Truth::kUnknown, now);
    }
  }
}

void TrackedPod::Record(const ProbeOutcome& outcome, Time now) {
  const auto tracker = trackers_.find(outcome.id);
  if (tracker != trackers_.end()) tracker->second.Record(outcome.passed, now);
}

std::vector<model::ContainerWitness> TrackedPod::Testify() const {
  std::vector<model::ContainerWitness> witnesses;
  for (const model::ContainerSpec& spec : listed_->claimed.spec->containers) {
    model::ContainerWitness witness{.state = model::ContainerState::kWaiting,
                                    .ready = Truth::kFalse};
    const auto found = facts_.runtime.containers.find(spec.name.view());
    const cri::Container* newest =
        found != facts_.runtime.containers.end() ? found->second.newest.get() : nullptr;
    if (newest != nullptr && newest->state == cri::State::kRunning) {
      witness = WitnessOfRunning(*newest, facts_.probes.at(found->first));
    } else if (newest != nullptr && newest->state == cri::State::kExited) {
      witness.state = model::ContainerState::kTerminated;
      witness.since = newest->finished;
    } else if (newest != nullptr && newest->state == cri::State::kUnknown) {
      witness = {};
    }
    // For an init container the word means "completed", which no probe settles.
    if (spec.role == model::ContainerRole::kInit) witness.ready = Truth::kUnknown;
    witness.name = spec.name;
    witnesses.push_back(std::move(witness));
  }
  return witnesses;
}

}  // namespace truestatus::node
