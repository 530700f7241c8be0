#include "node/true_pod.h"

#include <algorithm>

#include "node/draft.h"
#include "status/pod.h"

namespace truestatus::node {
namespace {

Json& ObjectIn(Json& parent, const std::string& key) {
  if (!parent[key].is_object()) parent[key] = Json::object();
  return parent[key];
}

bool AwaitsRegularContainers(const model::Pod& pod, const RuntimePod& runtime) {
  return runtime.live() && std::ranges::none_of(pod.spec->containers, [&](const auto& spec) {
           const cri::Container* newest = runtime.Newest(spec.name.view());
           return spec.role == model::ContainerRole::kRegular && newest != nullptr &&
                  newest->created >= runtime.sandbox->created;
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

void CorrectAddresses(const model::Pod& pod, Draft& draft) {
  const PodFacts& facts = draft.facts;
  const Json& status = draft.status;
  if (!status.contains("hostIP") && !facts.host_ip.empty()) {
    draft.Set("hostIP", facts.host_ip);
    draft.Set("hostIPs", AddressList({facts.host_ip}));
  }
  const std::string claimed = StringAt(status, {"podIP"});
  std::vector<std::string> ips = facts.runtime.sandbox->ips;
  if (pod.spec->host_network) ips = {claimed.empty() ? StringAt(status, {"hostIP"}) : claimed};
  // The kubelet puts the node's own family first, which the runtime does not know.
  if (ips.empty() || ips.front().empty() || std::ranges::count(ips, claimed) > 0) return;
  draft.Set("podIP", ips.front());
  draft.Set("podIPs", AddressList(ips));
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

}  // namespace

TruePod CorrectPod(const ListedPod& listed, const PodFacts& facts) {
  Json json = ParseJson(listed.json).value_or(Json::object());
  Json& status = ObjectIn(json, "status");
  Draft draft{At(json, {"spec"}), facts, status};
  if (facts.spec_from) draft.unverified.emplace_back("spec");

  CorrectContainers(listed.claimed, draft);
  const bool containers_changed = !draft.corrected.empty();
  // By way of the decoder, so that the derivation sees a status exactly as `check` would.
  model::Pod pod =
      containers_changed ? DecodePod(DumpJson(json)).value_or(listed.claimed) : listed.claimed;
  pod.phase = TruePhase(pod, facts, containers_changed);
  draft.Set("phase", Name(pod.phase));
  CorrectConditions(pod, draft);
  if (facts.runtime.sandbox) {
    CorrectAddresses(pod, draft);
    // What the kubelet or the API server would have put in, had either seen to this pod.
    if (!status.contains("startTime"))
      draft.Set("startTime", TimeJson(facts.runtime.first_created));
    if (!status.contains("qosClass")) draft.Set("qosClass", QosClass(draft.spec));
  }

  Json note = {{"corrected", draft.corrected}, {"unverified", draft.unverified}};
  if (facts.spec_from) note["specFrom"] = TimeJson(facts.spec_from);
  ObjectIn(ObjectIn(json, "metadata"), "annotations")[kVerificationAnnotation] = DumpJson(note);
  TruePod result{DumpJson(json), !draft.corrected.empty(), !draft.unverified.empty()};
  result.json.shrink_to_fit();
  return result;
}

}  // namespace truestatus::node
