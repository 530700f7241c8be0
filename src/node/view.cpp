#include "node/view.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_set>

#include "base/text.h"

namespace truestatus::node {
namespace {

std::string Unlisted(size_t pods) {
  return "the runtime has " + Count(pods, "pod") + " that the kubelet does not list";
}

bool IsReadyUnseen(const model::Pod& claimed, const model::PodWitness& witness) {
  return std::ranges::any_of(witness.containers, [&](const model::ContainerWitness& seen) {
    const model::ContainerStatus* said = model::FindStatus(claimed.containers, seen.name);
    return said != nullptr && said->ready && said->state == model::ContainerState::kRunning &&
           seen.ready == model::Truth::kUnknown;
  });
}

}  // namespace

void View::Hear(KubeletNews news) {
  if (news.pods) {
    NoteDropped(*news.pods);
    listed_ = *std::move(news.pods);
    listed_at_ = news.asked;
    kubelet_failure_.reset();
    FindHostAddress();
  } else {
    kubelet_failure_ = news.pods.error();
  }
  surroundings_.counters_down = !news.counters;
  if (news.counters) {
    surroundings_.counters = *std::move(news.counters);
    surroundings_.counters_sampled = news.asked;
  }
}

// A kubelet that has just started lists few pods or none, so absence from its list ends no pod.
void View::NoteDropped(const PodList& listed) {
  std::unordered_set<model::ObjectKey> names;
  for (const auto& pod : listed) names.insert(KeyOf(pod->claimed));
  std::erase_if(dropped_,
                [&](const auto& one) { return names.contains(KeyOf(one.second.pod->claimed)); });
  for (const auto& pod : listed_) {
    if (!names.contains(KeyOf(pod->claimed)))
      dropped_[pod->claimed.meta.uid.str()] = {pod, listed_at_};
  }
}

PodList View::Specs() const {
  PodList pods = listed_;
  if (dropped_.empty()) return pods;
  for (const auto& [uid, dropped] : dropped_) pods.push_back(dropped.pod);
  std::ranges::sort(pods, std::less(), [](const auto& pod) { return KeyOf(pod->claimed); });
  return pods;
}

std::optional<Error> View::Incomplete() const {
  if (overlooked_ == 0 || HasApiPod(Specs())) return std::nullopt;
  return Error{ErrorCode::kUnreachable, "cannot list this node's pods",
               Unlisted(overlooked_) + ", as when it is starting"};
}

// A status may name any address, so one that is also ours is believed before the others.
void View::FindHostAddress() {
  for (const auto& pod : listed_) {
    if (pod->host_ip.empty()) continue;
    surroundings_.host_ip = pod->host_ip;
    surroundings_.in_host_network = std::ranges::count(local_addresses_, pod->host_ip) > 0;
    if (surroundings_.in_host_network) return;
  }
}

void View::Refresh(RuntimePods runtime, Time now) {
  std::erase_if(dropped_, [&](const auto& one) { return !runtime[one.first].live(); });
  auto earlier = std::exchange(pods_, {});
  bool changed = !pod_list_;
  std::vector<std::string_view> items;
  for (const auto& listed : Specs()) {
    const std::string uid = listed->claimed.meta.uid.str();
    if (pods_.contains(uid)) continue;
    pods_.insert(earlier.extract(uid));
    TrackedPod& pod = pods_[uid];
    model::Stamp spec_from = kubelet_failure_ ? listed_at_ : model::Stamp();
    if (const auto dropped = dropped_.find(uid); dropped != dropped_.end()) {
      spec_from = dropped->second.last_listed;
    }
    changed = pod.Update(listed, spec_from, std::exchange(runtime[uid], {}), surroundings_, now) ||
              changed;
    items.push_back(pod.true_pod().json);
  }
  unlisted_ = overlooked_ = 0;
  for (const auto& [uid, pod] : runtime) {
    if (!pod.live()) continue;
    ++unlisted_;
    if (pod.first_created < listed_at_) ++overlooked_;
  }
  if (changed || !earlier.empty()) {
    pod_list_ = std::make_shared<const std::string>(JoinPodList(items));
  }
}

std::vector<ProbeOrder> View::DueProbes(Time now) {
  std::vector<ProbeOrder> orders;
  for (auto& [uid, pod] : pods_) pod.AddDueProbes(surroundings_, now, orders);
  return orders;
}

void View::Record(const ProbeOutcome& outcome, Time now) {
  const auto pod = pods_.find(outcome.id.pod_uid);
  if (pod != pods_.end()) pod->second.Record(outcome, now);
}

std::vector<PodEvidence> View::Evidence(const std::set<std::string>& uids) const {
  std::vector<PodEvidence> evidence;
  for (const auto& [uid, pod] : pods_) {
    if (!uids.contains(uid)) continue;
    const bool kubelet_speaks =
        IsStatic(pod.listed().claimed) && !kubelet_failure_ && !dropped_.contains(uid);
    evidence.push_back({uid, pod.Testify(), kubelet_speaks ? StatusOnly(pod.listed().json) : ""});
  }
  return evidence;
}

verify::Report View::Judge(const verify::Options& options) const {
  model::Cluster cluster;
  // What the API server makes of this node is not the agent's question, so no Node is missed.
  for (const model::Kind kind : {model::Pod::kKind, model::Node::kKind}) {
    cluster.coverage.Listed(kind, "", model::Extent::kProven);
  }
  for (const auto& [uid, pod] : pods_) {
    if (dropped_.contains(uid)) continue;
    const model::Pod& claimed = pod.listed().claimed;
    model::PodWitness witness{KeyOf(claimed), claimed.meta.uid, RuntimeSource(node_),
                              pod.Testify()};
    // The kubelet may have changed its word since we last heard it. With no date, a disagreement
    // is only suspect.
    if (kubelet_failure_) {
      for (model::ContainerWitness& container : witness.containers) container.since = {};
    }
    if (IsReadyUnseen(claimed, witness)) {
      cluster.coverage.Note(
          {"Pod", claimed.meta.ns.str(), "partial",
           "no probe result confirms that " + claimed.meta.name.str() + " is ready"});
    }
    cluster.witnesses[KeyOf(claimed)] = std::move(witness);
    cluster.Put(claimed);
  }
  if (const size_t missing = dropped_.size() + overlooked_; missing > 0) {
    cluster.coverage.Note({"", "", "partial", Unlisted(missing)});
  }
  verify::Report report = verify::JudgeAll(cluster, {}, options);
  if (kubelet_failure_) {
    report.gaps.push_back({"Pod", "", "failed", kubelet_failure_->line()});
    report.notes.push_back(fmt::format("The kubelet's word is from {}. The runtime has {} besides.",
                                       FormatTime(listed_at_),
                                       truestatus::Count(unlisted_, "pod")));
  }
  return report;
}

Census View::Count() const {
  const bool starting = !HasApiPod(listed_) && (!dropped_.empty() || overlooked_ > 0);
  Census census{.pods = pods_.size(),
                .kubelet_answers = !kubelet_failure_ && !starting,
                .counters_answer = !surroundings_.counters_down};
  for (const auto& [uid, pod] : pods_) {
    census.corrected += pod.true_pod().corrected ? 1 : 0;
    census.unverified += pod.true_pod().unverified ? 1 : 0;
  }
  return census;
}

std::string RuntimeSource(std::string_view node) {
  return fmt::format("the container runtime on {}", node);
}

}  // namespace truestatus::node
