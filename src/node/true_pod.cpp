#include "node/true_pod.h"

#include <algorithm>

#include "base/json.h"
#include "node/container_status.h"
#include "node/corrections.h"
#include "node/pod_conditions.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

Json& ObjectIn(Json& parent, const std::string& key) {
  if (!parent[key].is_object()) parent[key] = Json::object();
  return parent[key];
}

bool AwaitsRegularContainers(const model::Pod& pod, const RuntimePod& runtime) {
  return runtime.live() && std::ranges::none_of(pod.spec->containers, [&](const auto& spec) {
           const auto found = runtime.containers.find(spec.name.view());
           return spec.role == model::ContainerRole::kRegular &&
                  found != runtime.containers.end() && found->second.newest &&
                  found->second.newest->created >= runtime.sandbox->created;
         });
}

model::Phase TruePhase(const model::Pod& pod, const PodFacts& facts, bool containers_changed) {
  using model::Phase;
  // An eviction or a deadline leaves no trace in the runtime, and a pod never comes back.
  if (pod.terminal()) return pod.phase;
  if (!containers_changed && status::MayReport(pod, pod.phase)) return pod.phase;
  // A kubelet that has seen these very exits, and left the phase, is one from before 1.27.
  const bool stopped =
      containers_changed && pod.meta.deleting() && !IsStatic(pod) && !facts.runtime.live();
  const Phase derived = status::DerivePhase(*pod.spec, pod.containers, stopped);
  const bool starts_over = derived == Phase::kRunning && status::IsSidecarStarting(pod) &&
                           AwaitsRegularContainers(pod, facts.runtime);
  return starts_over ? Phase::kPending : derived;
}

Json AddressList(const std::vector<std::string>& ips) {
  Json list = Json::array();
  for (const std::string& ip : ips) list.push_back({{"ip", ip}});
  return list;
}

void CorrectAddresses(const model::Pod& pod, const PodFacts& facts, Json& status,
                      Corrections& corrections) {
  const cri::Sandbox* sandbox = facts.runtime.sandbox.get();
  if (sandbox == nullptr) return;
  if (!status.contains("hostIP") && !facts.host_ip.empty()) {
    corrections.Set(status, "status", "hostIP", facts.host_ip);
    corrections.Set(status, "status", "hostIPs", AddressList({facts.host_ip}));
  }
  const std::string claimed = StringAt(status, {"podIP"});
  std::vector<std::string> ips = sandbox->ips;
  if (pod.spec->host_network) ips = {claimed.empty() ? StringAt(status, {"hostIP"}) : claimed};
  // The kubelet puts the node's own family first, which the runtime does not know.
  if (ips.empty() || ips.front().empty() || std::ranges::count(ips, claimed) > 0) return;
  corrections.Set(status, "status", "podIP", ips.front());
  corrections.Set(status, "status", "podIPs", AddressList(ips));
}

std::string_view QosClass(const Json& spec) {
  bool asks = false;
  bool guaranteed = true;
  const auto consider = [&](const Json& holder) {
    for (const std::string_view resource : {"cpu", "memory"}) {
      const std::string request = StringAt(holder, {"resources", "requests", resource});
      const std::string limit = StringAt(holder, {"resources", "limits", resource});
      const bool limited = !limit.empty() && limit != "0";
      asks = asks || limited || (!request.empty() && request != "0");
      guaranteed = guaranteed && limited && (request.empty() || request == limit);
    }
  };
  if (!At(spec, {"resources"}).empty()) {
    consider(spec);
  } else {
    std::ranges::for_each(ArrayAt(spec, {"initContainers"}), consider);
    std::ranges::for_each(ArrayAt(spec, {"containers"}), consider);
  }
  if (!asks) return "BestEffort";
  return guaranteed ? "Guaranteed" : "Burstable";
}

// What the kubelet or the API server would have put in, had either seen to this pod.
void FillOmissions(const Json& spec, const PodFacts& facts, Json& status,
                   Corrections& corrections) {
  if (!facts.runtime.sandbox) return;
  if (!status.contains("startTime")) {
    corrections.Set(status, "status", "startTime", TimeJson(facts.runtime.first_created));
  }
  if (!status.contains("qosClass")) corrections.Set(status, "status", "qosClass", QosClass(spec));
}

std::string Verification(Corrections corrections, const PodFacts& facts) {
  if (facts.spec_from) corrections.unverified.insert(corrections.unverified.begin(), "spec");
  Json note = {{"corrected", corrections.corrected}, {"unverified", corrections.unverified}};
  if (facts.spec_from) note["specFrom"] = TimeJson(facts.spec_from);
  return DumpJson(note);
}

}  // namespace

TruePod CorrectPod(const ListedPod& listed, const PodFacts& facts) {
  Json json = ParseJson(listed.json).value_or(Json::object());
  Json& status = ObjectIn(json, "status");
  const Json& spec = At(json, {"spec"});
  Corrections corrections;

  CorrectContainers(spec, listed.claimed, facts, status, corrections);
  const bool containers_changed = !corrections.corrected.empty();
  // By way of the decoder, so that the derivation sees a status exactly as `check` would.
  model::Pod pod =
      containers_changed ? DecodePod(DumpJson(json)).value_or(listed.claimed) : listed.claimed;
  pod.phase = TruePhase(pod, facts, containers_changed);
  corrections.Set(status, "status", "phase", Name(pod.phase));
  CorrectConditions(pod, facts, status, corrections);
  CorrectAddresses(pod, facts, status, corrections);
  FillOmissions(spec, facts, status, corrections);

  ObjectIn(ObjectIn(json, "metadata"), "annotations")[std::string(kVerificationAnnotation)] =
      Verification(corrections, facts);
  TruePod result{DumpJson(json), !corrections.corrected.empty(),
                 !corrections.unverified.empty() || static_cast<bool>(facts.spec_from)};
  result.json.shrink_to_fit();
  return result;
}

}  // namespace truestatus::node
