#include "node/testimony.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/text.h"
#include "kube/failure.h"
#include "kube/read.h"
#include "kube/secrets.h"
#include "node/access.h"
#include "node/evidence.h"
#include "node/pod_list.h"
#include "node/skipped_startup.h"
#include "node/view.h"

namespace truestatus::node {
namespace {

constexpr Seconds kNodePatience{10};
constexpr Seconds kTokenLasts{600};  // The least that the API allows.

std::map<std::string, const model::Pod*> ByUidOnNode(PodsOfNode pods) {
  std::map<std::string, const model::Pod*> by_uid;
  for (const model::Pod* pod : pods) by_uid[kube::KubeletUid(*pod)] = pod;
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

Result<std::string> RequestTokenHeader(const kube::Client& api_server, const std::string& ns,
                                       const std::string& account) {
  const Json spec = {{"audiences", Json::array({kAgentAudience})},
                     {"expirationSeconds", kTokenLasts.count()}};
  const kube::Request request{
      .method = "POST",
      .path = kube::Resource{"v1", "serviceaccounts"}.Path(ns, account, "token"),
      .body = DumpJson(
          {{"apiVersion", "authentication.k8s.io/v1"}, {"kind", "TokenRequest"}, {"spec", spec}}),
      .action = fmt::format("get a token of serviceaccount/{} in namespace {}", account, ns),
      .timeout = kNodePatience};
  const Result<Json> reply = api_server.FetchJson(request);
  RETURN_IF_ERROR(reply);
  const std::string token = StringAt(*reply, {"status", "token"});
  if (token.empty() || !kube::FitsInHeader(token)) {
    return Fail(kube::StrangeReply(api_server.config(), request, "it holds no token"));
  }
  return fmt::format("{}: {}", serve::kRelayedTokenHeader, token);
}

using RunningContainers = std::set<std::pair<std::string, std::string>>;  // Pod UID and name.

// Unlike /pods, this list comes from the runtime.
Result<RunningContainers> FetchRunning(const kube::Client& api_server, const std::string& proxy) {
  const kube::Request request{.path = proxy + "/runningpods/",
                              .action = "read the kubelet's running containers",
                              .timeout = kNodePatience,
                              .retry = false};
  const Result<Json> list = api_server.FetchJson(request);
  RETURN_IF_ERROR(list);
  if (StringAt(*list, {"kind"}) != "PodList") {
    return Fail({ErrorCode::kBadInput, "cannot " + request.action, "the reply is not a PodList"});
  }
  RunningContainers running;
  for (const Json& pod : ArrayAt(*list, {"items"})) {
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

}  // namespace

Agents::Agents(kube::Client api_server) : api_server_(std::move(api_server)) {
  const kube::ListOptions options{
      .label_selector = "app.kubernetes.io/name=truestatus,app.kubernetes.io/component=node",
      .field_selector = "status.phase=Running"};
  const Result<std::string> listed = kube::ListJson(
      api_server_, kube::ResourceOf(model::Pod::kKind), options, [&](std::string_view item) {
        const Json pod = ParseJson(item).value_or(Json());
        if (const auto path = AgentProxyPath(pod)) {
          by_node_[StringAt(pod, {"spec", "nodeName"})] = {
              *path, StringAt(pod, {"metadata", "namespace"}),
              StringAt(pod, {"metadata", "annotations", "truestatus/evidence-account"})};
        }
        return Result<>();
      });
  if (!listed) by_node_.clear();
}

Result<std::string> Agents::TokenHeader(const Agent& agent) {
  const std::scoped_lock lock(mutex_);
  const Instant now = api_server_.clock().Now();
  Token& token = tokens_[{agent.ns, agent.account}];
  if (now < token.renew_at) return token.header;
  token = {RequestTokenHeader(api_server_, agent.ns, agent.account), now + kTokenLasts / 2};
  return token.header;
}

Result<Testimony> Agents::Question(const std::string& node, PodsOfNode pods) {
  constexpr size_t kUidsInOneUrl = 150;
  const Agent& agent = by_node_.at(node);
  const auto by_uid = ByUidOnNode(pods);
  Testimony testimony;
  for (auto next = by_uid.begin(); next != by_uid.end();) {
    std::vector<std::string> uids;
    for (; next != by_uid.end() && uids.size() < kUidsInOneUrl; ++next) uids.push_back(next->first);
    kube::Request request{.path = agent.proxy_path + "/evidence",
                          .query = {{"uid", Join(uids, ",")}},
                          .action = "ask the agent",
                          .timeout = kNodePatience,
                          .retry = false};
    if (!agent.account.empty()) {
      const Result<std::string> header = TokenHeader(agent);
      RETURN_IF_ERROR(header);
      request.headers = {*header};
    }
    const Result<std::string> body = api_server_.Fetch(request);
    RETURN_IF_ERROR(body);
    std::optional<std::vector<PodEvidence>> evidence = ReadEvidence(*body);
    if (!evidence)
      return Fail({ErrorCode::kBadInput, "cannot ask the agent", "its reply is not NodeEvidence"});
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
  const auto runs = [](const model::Pod* pod) {
    return pod->phase == model::Phase::kRunning && pod->active() && !IsStatic(*pod);
  };
  if (!HasApiPod(*list) && std::ranges::any_of(pods, runs)) {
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

void AddStrangers(const kube::Client& api_server, const std::string& node, PodsOfNode pods,
                  Testimony& testimony) {
  const auto list = FetchPodList(api_server, KubeletProxyPath(node) + "/pods", kNodePatience);
  if (list) testimony.strangers = StrangersIn(*list, pods);
  // Agents are there so that nobody needs this right.
  if (!list && list.error().code != ErrorCode::kForbidden) testimony.lacking = list.error();
}

}  // namespace truestatus::node
