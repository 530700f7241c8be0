#include "node/testimony.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "kube/read.h"
#include "node/evidence.h"
#include "node/pod_list.h"
#include "node/skipped_startup.h"
#include "node/view.h"

namespace truestatus::node {
namespace {

constexpr Seconds kNodePatience{10};

// The node knows a static pod by its own UID, which its mirror carries.
std::string UidOnNode(const model::Pod& pod) {
  const std::string_view mirrored = pod.meta.annotations[model::annotation::kConfigMirror];
  return mirrored.empty() ? pod.meta.uid.str() : std::string(mirrored);
}

std::map<std::string, const model::Pod*> ByUidOnNode(PodsOfNode pods) {
  std::map<std::string, const model::Pod*> by_uid;
  for (const model::Pod* pod : pods) by_uid[UidOnNode(*pod)] = pod;
  return by_uid;
}

// Anyone who can create a pod can give it our labels, but only one who is trusted with the node can
// mount its files, as a real agent must.
std::optional<std::string> AgentProxyPath(const Json& pod) {
  const auto from_host = [](const Json& volume) { return volume.contains("hostPath"); };
  if (std::ranges::none_of(ArrayAt(pod, {"spec", "volumes"}), from_host)) return std::nullopt;
  for (const Json& container : ArrayAt(pod, {"spec", "containers"})) {
    for (const Json& port : ArrayAt(container, {"ports"})) {
      if (StringAt(port, {"name"}) != "https") continue;
      return fmt::format("/api/v1/namespaces/{}/pods/https:{}:{}/proxy",
                         kube::PercentEncode(StringAt(pod, {"metadata", "namespace"})),
                         kube::PercentEncode(StringAt(pod, {"metadata", "name"})),
                         IntegerAt(port, {"containerPort"}));
    }
  }
  return std::nullopt;
}

Result<std::vector<PodEvidence>> FetchEvidence(const kube::Client& api_server,
                                               const AgentPod& agent, EvidenceTokens& tokens,
                                               PodsOfNode pods) {
  std::vector<std::string> headers;
  if (!agent.evidence_account.empty()) {
    Result<std::string> token = tokens.HeaderFor(agent.ns, agent.evidence_account);
    RETURN_IF_ERROR(token);
    headers.push_back(*std::move(token));
  }
  std::vector<std::string> uids;
  for (const model::Pod* pod : pods) uids.push_back(UidOnNode(*pod));
  const Result<std::string> body = api_server.Fetch({.path = agent.proxy_path + "/evidence",
                                                     .query = {{"uid", Join(uids, ",")}},
                                                     .headers = std::move(headers),
                                                     .action = "ask the agent",
                                                     .timeout = kNodePatience,
                                                     .retry = false});
  RETURN_IF_ERROR(body);
  std::optional<std::vector<PodEvidence>> evidence = ReadEvidence(*body);
  if (evidence) return *std::move(evidence);
  return Fail({ErrorCode::kBadInput, "cannot ask the agent", "its reply is not NodeEvidence", ""});
}

using RunningContainers = std::set<std::pair<std::string, std::string>>;  // Pod UID and name.

// Unlike /pods, this list comes from the runtime.
Result<RunningContainers> FetchRunning(const kube::Client& api_server, const std::string& proxy) {
  const kube::Request request{.path = proxy + "/runningpods/",
                              .action = "read the kubelet's running containers",
                              .timeout = kNodePatience,
                              .retry = false};
  const Result<std::string> body = api_server.Fetch(request);
  RETURN_IF_ERROR(body);
  const Json list = ParseJson(*body).value_or(Json());
  if (StringAt(list, {"kind"}) != "PodList") {
    return Fail(
        {ErrorCode::kBadInput, "cannot " + request.action, "the reply is not a PodList", ""});
  }
  RunningContainers running;
  for (const Json& pod : ArrayAt(list, {"items"})) {
    for (const Json& container : ArrayAt(pod, {"spec", "containers"})) {
      running.emplace(StringAt(pod, {"metadata", "uid"}), StringAt(container, {"name"}));
    }
  }
  return running;
}

// Sets `ready` where the counters settle it, and returns when to look again, or zero.
Seconds ReadCounters(const ListedPod& listed, const model::Pod& reported,
                     const kube::ProbeSample& baseline, const kube::ProbeSample& sample,
                     model::ContainerWitness& witness) {
  const auto probe = std::ranges::find_if(listed.probes, [&](const ProbeSpec& spec) {
    return spec.type == kube::ProbeType::kReadiness && witness.name == spec.container;
  });
  if (probe == listed.probes.end()) return {};
  const kube::ProbeKey key{listed.claimed.meta.uid.str(), probe->container};
  const kube::ProbeVerdict verdict = kube::JudgeProbe(baseline, sample, key, probe->thresholds);
  witness.ready = verdict.passing;

  const model::ContainerStatus* status = model::FindStatus(reported.containers, witness.name);
  const auto totals = sample.counts.find(key);
  const bool may_be_failing = status != nullptr && status->ready && totals != sample.counts.end() &&
                              totals->second.failed >= probe->thresholds.failure &&
                              verdict.passing == model::Truth::kUnknown &&
                              verdict.between.successful == 0 && !verdict.restarted;
  const bool shows_in_time = probe->period * probe->thresholds.failure < kLongestProbeWatch;
  return may_be_failing && shows_in_time ? probe->period : Seconds{0};
}

std::string KubeletProxyPath(const std::string& node) {
  return kube::ResourceOf(model::Node::kKind).Path("", node, "proxy");
}

std::vector<model::Pod> StrangersIn(const PodList& list, PodsOfNode pods) {
  const auto by_uid = ByUidOnNode(pods);
  std::vector<model::Pod> strangers;
  for (const auto& listed : list) {
    const model::Pod& pod = listed->claimed;
    if (!IsStatic(pod) && !pod.terminal() && !by_uid.contains(pod.meta.uid.str()))
      strangers.push_back(pod);
  }
  return strangers;
}

// A kubelet has only its static pods until it has heard from the API server.
bool IsStarting(const PodList& list, PodsOfNode pods) {
  const auto runs = [](const model::Pod* pod) {
    return pod->phase == model::Phase::kRunning && pod->active() && !IsStatic(*pod);
  };
  return std::ranges::all_of(list, [](const auto& pod) { return IsStatic(pod->claimed); }) &&
         std::ranges::any_of(pods, runs);
}

}  // namespace

std::map<std::string, AgentPod> FindAgents(const kube::Client& api_server) {
  std::map<std::string, AgentPod> agents;
  const kube::ListOptions options{
      .label_selector = "app.kubernetes.io/name=truestatus,app.kubernetes.io/component=node",
      .field_selector = "status.phase=Running"};
  const Result<std::string> listed = kube::ListJson(
      api_server, kube::ResourceOf(model::Pod::kKind), options, [&](std::string_view item) {
        const Json pod = ParseJson(item).value_or(Json());
        if (const auto path = AgentProxyPath(pod)) {
          agents[StringAt(pod, {"spec", "nodeName"})] = {
              *path, StringAt(pod, {"metadata", "namespace"}),
              StringAt(pod, {"metadata", "annotations", kEvidenceAccountAnnotation})};
        }
        return Result<>();
      });
  if (!listed) agents.clear();
  return agents;
}

Result<Testimony> QuestionAgent(const kube::Client& api_server, const AgentPod& agent,
                                EvidenceTokens& tokens, const std::string& node, PodsOfNode pods) {
  constexpr size_t kUidsInOneUrl = 150;
  const auto by_uid = ByUidOnNode(pods);
  Testimony testimony;
  while (!pods.empty()) {
    const PodsOfNode batch = pods.first(std::min(pods.size(), kUidsInOneUrl));
    pods = pods.subspan(batch.size());
    Result<std::vector<PodEvidence>> evidence = FetchEvidence(api_server, agent, tokens, batch);
    RETURN_IF_ERROR(evidence);
    for (PodEvidence& seen : *evidence) {
      const auto found = by_uid.find(seen.uid);
      if (found == by_uid.end()) continue;
      const model::Pod& reported = *found->second;
      testimony.witnesses.push_back(
          {KeyOf(reported), reported.meta.uid, RuntimeSource(node), std::move(seen.containers)});
      if (seen.static_pod_json.empty()) continue;
      Result<model::Pod> listed = DecodePod(seen.static_pod_json);
      if (!listed || KeyOf(*listed) != KeyOf(reported)) continue;
      listed->spec = reported.spec;
      listed->node = reported.node;
      testimony.static_pods.push_back(*std::move(listed));
    }
  }
  return testimony;
}

Result<Testimony> QuestionKubelet(const kube::Client& api_server, const std::string& node,
                                  PodsOfNode pods, std::optional<kube::ProbeSample>& baseline) {
  const std::string proxy = KubeletProxyPath(node);
  const Result<PodList> list = FetchPodList(api_server, proxy + "/pods", kNodePatience);
  RETURN_IF_ERROR(list);
  const Result<RunningContainers> running = FetchRunning(api_server, proxy);
  const Result<kube::ProbeSample> sample = kube::SampleProbes(api_server, node);
  if (sample && !baseline) baseline = *sample;

  Testimony testimony{.strangers = StrangersIn(*list, pods)};
  if (IsStarting(*list, pods)) {
    testimony.lacking = {ErrorCode::kUnreachable, "the kubelet lists none of the API server's pods",
                         "it may be starting"};
  }
  if (!sample) testimony.lacking = sample.error();
  if (!running) testimony.lacking = running.error();
  const auto by_uid = ByUidOnNode(pods);
  for (const auto& listed : *list) {
    const std::string uid = listed->claimed.meta.uid.str();
    const auto found = by_uid.find(uid);
    if (found == by_uid.end()) continue;
    const model::Pod& reported = *found->second;
    if (IsStatic(listed->claimed)) testimony.static_pods.push_back(listed->claimed);
    model::PodWitness witness{KeyOf(reported), reported.meta.uid, "the kubelet on " + node};
    for (const model::ContainerSpec& container : reported.spec->containers) {
      model::ContainerWitness& seen = witness.containers.emplace_back();
      seen.name = container.name;
      if (running && !running->contains({uid, container.name.str()})) {
        seen.state = model::ContainerState::kTerminated;
        continue;
      }
      if (running) seen.state = model::ContainerState::kRunning;
      if (!sample || !baseline) continue;
      if (SkippedStartupProbe(reported, uid, container.name, *sample)) {
        seen.startup_skipped = true;
        seen.ready = model::Truth::kFalse;
        continue;
      }
      testimony.ask_again_in = std::max(testimony.ask_again_in,
                                        ReadCounters(*listed, reported, *baseline, *sample, seen));
    }
    testimony.witnesses.push_back(std::move(witness));
  }
  return testimony;
}

Result<std::vector<model::Pod>> FindStrangers(const kube::Client& api_server,
                                              const std::string& node, PodsOfNode pods) {
  return FetchPodList(api_server, KubeletProxyPath(node) + "/pods", kNodePatience)
      .map([&](const PodList& list) { return StrangersIn(list, pods); });
}

}  // namespace truestatus::node
