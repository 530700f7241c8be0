#include "node/tracked_pod.h"

#include <algorithm>

#include "node/skipped_startup.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

using model::Truth;

constexpr ProbeState kNeedsNoProbe{Truth::kTrue, /*current=*/true, /*proven=*/true};

model::ContainerWitness WitnessOfRunning(const cri::Container& container,
                                         const ContainerProbes& probes) {
  model::ContainerWitness witness{.state = model::ContainerState::kRunning,
                                  .since = container.started};
  if (probes.startup_skipped) {
    witness.ready = Truth::kFalse;
    witness.since = probes.startup_skipped;
    witness.startup_skipped = true;
    return witness;
  }
  const ProbeState& deciding =
      probes.startup.passing == Truth::kTrue ? probes.readiness : probes.startup;
  if (deciding.proven) {
    witness.ready = deciding.passing;
    witness.since = std::max({witness.since, probes.startup.since, deciding.since});
  }
  return witness;
}

}  // namespace

bool TrackedPod::Update(std::shared_ptr<const ListedPod> listed, model::Stamp spec_from,
                        RuntimePod runtime, const Surroundings& surroundings, Time now) {
  const bool relisted = listed != listed_;
  listed_ = std::move(listed);
  if (relisted) {
    for (auto& [id, tracker] : trackers_) tracker.ForgetIfOld(now);
  }
  KeepVanishedExits(runtime);
  PodFacts facts{
      .runtime = std::move(runtime), .host_ip = surroundings.host_ip, .spec_from = spec_from};
  TrackProbes(facts, surroundings, now);
  TrackHooks(facts);
  if (!relisted && facts == facts_) return false;
  facts_ = std::move(facts);
  true_pod_ = CorrectPod(*listed_, facts_);
  return true;
}

// The runtime forgets a container soon after it ends, perhaps before the kubelet's list tells how.
void TrackedPod::KeepVanishedExits(RuntimePod& runtime) const {
  // In a sandbox that lives on, a container vanishes because all of them start over.
  if (runtime.live() && status::CanRestartAll(*listed_->claimed.spec)) return;
  for (const auto& [name, before] : facts_.runtime.containers) {
    if (!before.newest || before.newest->state != cri::State::kExited) continue;
    Instances& instances = runtime.containers[name];
    if (!instances.newest || instances.newest->created < before.newest->created) instances = before;
  }
}

void TrackedPod::TrackProbes(PodFacts& facts, const Surroundings& surroundings, Time now) {
  std::map<std::string, History> histories = std::exchange(histories_, {});
  for (const auto& [name, instances] : facts.runtime.containers) {
    if (instances.newest && instances.newest->state == cri::State::kRunning) {
      facts.probes[name] = {kNeedsNoProbe, kNeedsNoProbe};
      histories_.insert(histories.extract(instances.newest->id));
    }
  }
  std::map<ProbeId, ProbeTracker> earlier = std::exchange(trackers_, {});
  for (const ProbeSpec& spec : listed_->probes) {
    const auto probes = facts.probes.find(spec.container);
    if (probes == facts.probes.end()) continue;
    const cri::Container& container = *facts.runtime.Newest(spec.container);
    const bool startup = spec.type == kube::ProbeType::kStartup;
    if (startup && TakesStartOnTrust(spec, container.id, surroundings)) continue;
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
    if (startup) NoteStartup(tracker, container.id, surroundings, probes->second);
  }
}

// A container that has started stays so, however old the word of it, unless that word is a new
// kubelet's guess.
bool TrackedPod::TakesStartOnTrust(const ProbeSpec& spec, const std::string& container_id,
                                   const Surroundings& surroundings) {
  if (std::ranges::count(listed_->started_ids, container_id) == 0) return false;
  const model::Pod& pod = listed_->claimed;
  const kube::ProbeSample& counters = surroundings.counters;
  const std::string uid = pod.meta.uid.str();
  const model::Symbol name(spec.container);
  History& history = histories_[container_id];
  history.started = history.started || HasPassed(counters, {uid, spec.container, spec.type});
  if (history.started) return true;
  if (history.startup_skipped) return false;
  if (surroundings.counters_down) return true;

  const model::Stamp start = KubeletStart(counters);
  const bool ready_before = pod.containers_ready.holds() && pod.containers_ready.since < start;
  const bool watched = history.unstarted_under && history.unstarted_under != start &&
                       !ready_before && IsTakenAsStarted(pod, uid, name, counters);
  history.unstarted_under = {};
  if (watched || SkippedStartupProbe(pod, uid, name, counters)) history.startup_skipped = start;
  return !history.startup_skipped;
}

void TrackedPod::NoteStartup(const ProbeTracker& tracker, const std::string& container_id,
                             const Surroundings& surroundings, ContainerProbes& probes) {
  History& history = histories_[container_id];
  const ProbeSpec& spec = tracker.spec();
  if (probes.startup.passing == Truth::kTrue) {
    history.started = true;
  } else if (!history.startup_skipped) {
    if (!surroundings.counters_down) history.unstarted_under = KubeletStart(surroundings.counters);
  } else if (probes.startup.current) {
    probes.startup_skipped = history.startup_skipped;
  } else if (IsVouchedFor(surroundings.counters, listed_->claimed.meta.uid.str(), spec.container)) {
    probes.startup = kNeedsNoProbe;
  } else if (tracker.tried() || spec.scheme.empty()) {
    // We cannot run the probe, and the kubelet never will.
    probes.startup = {.passing = Truth::kFalse, .since = history.startup_skipped};
    probes.startup_skipped = history.startup_skipped;
  }
}

// The runtime shows no hook. One is over once the kubelet has gone on: it calls the container
// running, probes it, or has created another.
void TrackedPod::TrackHooks(PodFacts& facts) {
  for (const model::ContainerSpec& spec : listed_->claimed.spec->containers) {
    if (!spec.has_post_start_hook || !facts.probes.contains(spec.name.view())) continue;
    const cri::Container& container = *facts.runtime.Newest(spec.name.view());
    const auto is_younger = [&](const auto& other) {
      return other.second.newest && other.second.newest->created > container.created;
    };
    const auto probes_it = [&](const auto& tracker) {
      return tracker.first.container_id == container.id && tracker.second.counted();
    };
    bool& past_hook = histories_[container.id].past_hook;
    past_hook = past_hook || std::ranges::count(listed_->running_ids, container.id) > 0 ||
                std::ranges::any_of(facts.runtime.containers, is_younger) ||
                std::ranges::any_of(trackers_, probes_it);
    if (!past_hook) facts.in_hook.insert(spec.name.str());
  }
}

// From the runtime and our own interfaces, never from a status: anyone may have written that.
std::vector<std::string> TrackedPod::OwnAddresses(const Surroundings& surroundings) const {
  if (!facts_.runtime.live()) return {};
  if (listed_->claimed.spec->host_network) {
    if (!surroundings.in_host_network) return {};
    return {surroundings.host_ip, "127.0.0.1", "::1"};
  }
  // The kubelet probes the address of the node's own family.
  std::vector<std::string> ips = facts_.runtime.sandbox->ips;
  const auto is_ipv6 = [](const std::string& ip) { return ip.find(':') != std::string::npos; };
  std::stable_partition(ips.begin(), ips.end(), [&](const std::string& ip) {
    return is_ipv6(ip) == is_ipv6(surroundings.host_ip);
  });
  return ips;
}

void TrackedPod::AddDueProbes(const Surroundings& surroundings, Time now,
                              std::vector<ProbeOrder>& orders) {
  for (auto& [id, tracker] : trackers_) {
    if (facts_.in_hook.contains(tracker.spec().container)) continue;
    const bool skipped =
        id.type == kube::ProbeType::kStartup && histories_[id.container_id].startup_skipped;
    if (!tracker.TakeTurn(now, surroundings.counters_down || skipped)) continue;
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
    const cri::Container* newest = facts_.runtime.Newest(spec.name.view());
    const cri::State state = newest != nullptr ? newest->state : cri::State::kCreated;
    if (state == cri::State::kUnknown) witness = {};
    if (state == cri::State::kRunning) {
      witness = WitnessOfRunning(*newest, facts_.probes.at(spec.name.str()));
    } else if (state == cri::State::kExited) {
      witness.state = model::ContainerState::kTerminated;
      witness.since = newest->finished;
    }
    // For an init container the word means "completed", which no probe settles.
    if (spec.role == model::ContainerRole::kInit) witness.ready = Truth::kUnknown;
    if (facts_.in_hook.contains(spec.name.view())) witness.ready = Truth::kUnknown;
    witness.name = spec.name;
    witnesses.push_back(std::move(witness));
  }
  return witnesses;
}

}  // namespace truestatus::node
