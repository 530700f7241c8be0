#include "node/observer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <climits>

#include "base/text.h"
#include "node/grpc.h"
#include "node/kubelet.h"
#include "node/spec_cache.h"

namespace truestatus::node {
namespace {

constexpr Duration kRuntimeInterval{1000};
constexpr Duration kKubeletInterval{3000};
constexpr Duration kProbeInterval{500};

template <typename T>
const Error* ErrorOf(const Result<T>& result) {
  return result ? nullptr : &result.error();
}

std::string GuessNodeName(const PodList& pods) {
  for (const auto& pod : pods) {
    if (!pod->claimed.node.empty()) return pod->claimed.node.str();
  }
  std::array<char, HOST_NAME_MAX + 1> name{};
  gethostname(name.data(), HOST_NAME_MAX);
  return Lowercase(name.data());
}

// With another runtime than the kubelet's, we would report every container of the node as lost.
bool IsAnotherRuntime(const PodList& pods, const RuntimePods& runtime) {
  const auto runs = [](const auto& pod) { return pod->claimed.phase == model::Phase::kRunning; };
  const auto known = [&](const auto& pod) { return runtime.contains(pod->claimed.meta.uid.str()); };
  return std::ranges::any_of(pods, runs) && std::ranges::none_of(pods, known);
}

}  // namespace

void Observer::Trouble::Update(const Error* error, serve::Log& log) {
  const auto code = error != nullptr ? std::optional(error->code) : std::nullopt;
  if (std::exchange(code_, code) == code) return;
  if (error != nullptr) {
    log.Warn("degraded", *error, {{"source", source_}});
  } else {
    log.Info("recovered", {{"source", source_}});
  }
}

Result<> Observer::Start(std::string node_name) {
  Result<std::optional<SavedSpecs>> cached = std::nullopt;
  if (!spec_cache_.empty()) cached = LoadSpecs(spec_cache_);
  RETURN_IF_ERROR(cached);
  const SavedSpecs earlier = cached->value_or(SavedSpecs{});
  known_ = earlier.pods;
  if (*cached) saved_ = earlier.pods;
  KubeletNews news = AskKubelet(kubelet_, known_, Now());
  if (!*cached) RETURN_IF_ERROR(news.pods);

  Result<RuntimePods> running = runtime_.Poll();
  RETURN_IF_ERROR(running);
  if (IsAnotherRuntime(news.pods.value_or(known_), *running)) {
    return Fail(RuntimeError(runtime_.socket(), ErrorCode::kUsage,
                             "it has none of the kubelet's pods, so the kubelet uses another"));
  }
  Digest(news);

  node_name_ = node_name.empty() ? GuessNodeName(known_.empty() ? earlier.pods : known_)
                                 : std::move(node_name);
  Board& shared = board_.emplace(View(node_name_, LocalAddresses()));
  if (*cached) shared.view.Hear({.pods = earlier.pods, .asked = earlier.saved});
  shared.view.Hear(std::move(news));
  shared.view.Refresh(*std::move(running), Now());
  shared.runtime_read = Board::Clock::now();
  RETURN_IF_ERROR(Save(shared.view.Specs()));
  log_.Info("watching", {{"node", node_name_},
                         {"runtime", runtime_.socket()},
                         {"kubelet", kubelet_.config().server.url}});

  for (const auto follow :
       {&Observer::FollowKubelet, &Observer::FollowRuntime, &Observer::RunProbes}) {
    threads_.emplace_back([this, follow](const std::stop_token& stop) { (this->*follow)(stop); });
  }
  return {};
}

void Observer::Digest(const KubeletNews& news) {
  pods_trouble_.Update(ErrorOf(news.pods), log_);
  counters_trouble_.Update(ErrorOf(news.counters), log_);
  if (news.pods) known_ = *news.pods;
}

Result<> Observer::Save(PodList specs) {
  if (spec_cache_.empty() || saved_ == specs) return {};
  RETURN_IF_ERROR(SaveSpecs(spec_cache_, specs));
  saved_ = std::move(specs);
  return {};
}

void Observer::FollowKubelet(const std::stop_token& stop) {
  const kube::Client kubelet = kubelet_.Cancellable(stop);
  while (Clock::Real().Sleep(kKubeletInterval, stop)) {
    KubeletNews news = AskKubelet(kubelet, known_, Now());
    if (stop.stop_requested()) return;
    Digest(news);
    std::unique_lock lock(board().mutex);
    board().news = std::move(news);
    // Only the view knows which pods run on that the kubelet has stopped listing.
    PodList specs = board().view.Specs();
    lock.unlock();
    cache_trouble_.Update(ErrorOf(Save(std::move(specs))), log_);
  }
}

void Observer::FollowRuntime(const std::stop_token& stop) {
  Trouble trouble("runtime");
  Board& shared = board();
  while (Clock::Real().Sleep(kRuntimeInterval, stop)) {
    std::unique_lock lock(shared.mutex);
    std::optional<KubeletNews> news = std::exchange(shared.news, std::nullopt);
    lock.unlock();
    Result<RuntimePods> running = runtime_.Poll();
    trouble.Update(ErrorOf(running), log_);

    lock.lock();
    if (news) shared.view.Hear(*std::move(news));
    if (!running) {
      shared.runtime_failure = running.error();
      continue;
    }
    shared.view.Refresh(*std::move(running), Now());
    shared.runtime_failure.reset();
    shared.runtime_read = Board::Clock::now();
  }
}

void Observer::RunProbes(const std::stop_token& stop) {
  Prober prober;
  while (!stop.stop_requested()) {
    const std::vector<ProbeOutcome> outcomes = prober.Collect(kProbeInterval);
    const std::scoped_lock lock(board().mutex);
    for (const ProbeOutcome& outcome : outcomes) board().view.Record(outcome, Now());
    // Without the runtime we cannot know that an address still belongs to its pod.
    if (board().Outage()) continue;
    for (const ProbeOrder& order : board().view.DueProbes(Now())) prober.Start(order);
  }
}

}  // namespace truestatus::node
