#include "node/observer.h"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <map>
#include <thread>

#include "base/text.h"
#include "node/kubelet.h"
#include "node/spec_cache.h"

namespace truestatus::node {
namespace {

using serve::Now;

constexpr Duration kRuntimeInterval{1000};
constexpr Duration kKubeletInterval{3000};

std::string GuessNodeName(const PodList& pods) {
  for (const auto& pod : pods) {
    if (!pod->claimed.node.empty()) return pod->claimed.node.str();
  }
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return Lowercase(name.data());
}

// With another runtime than the kubelet's, we would report every container of the node as lost.
bool IsAnotherRuntime(const PodList& pods, const RuntimePods& runtime) {
  const auto runs = [](const auto& pod) { return pod->claimed.phase == model::Phase::kRunning; };
  const auto known = [&](const auto& pod) { return runtime.contains(pod->claimed.meta.uid.str()); };
  return std::ranges::any_of(pods, runs) && std::ranges::none_of(pods, known);
}

// The runtime, the kubelet and our own probes have a thread each, since any of them may hang.
class Observer {
 public:
  Observer(Runtime runtime, kube::Client kubelet, const std::string& spec_cache, serve::Log& log)
      : runtime_(std::move(runtime)), kubelet_(std::move(kubelet)), cache_{spec_cache}, log_(log) {}

  Result<> Start(std::string node_name) {
    const Result<std::optional<KubeletNews>> cached = cache_.Load();
    RETURN_IF_ERROR(cached);
    const PodList earlier = *cached ? *(*cached)->pods : PodList();
    known_ = earlier;
    KubeletNews news = AskKubelet(kubelet_, known_, Now());
    if (!*cached) RETURN_IF_ERROR(news.pods);

    Result<RuntimePods> running = runtime_.Poll();
    RETURN_IF_ERROR(running);
    if (IsAnotherRuntime(news.pods.value_or(earlier), *running)) {
      return Fail(RuntimeError(runtime_.socket(), ErrorCode::kUsage,
                               "it has none of the kubelet's pods, so the kubelet uses another"));
    }
    Digest(news);

    if (node_name.empty()) node_name = GuessNodeName(known_.empty() ? earlier : known_);
    View& view = board.emplace(View(node_name, LocalAddresses())).view;
    if (*cached) view.Hear(**cached);
    view.Hear(std::move(news));
    view.Refresh(*std::move(running), Now());
    RETURN_IF_ERROR(cache_.Save(view.Specs()));
    log_.Info("watching", {{"node", node_name},
                           {"runtime", runtime_.socket()},
                           {"kubelet", kubelet_.config().server.url}});

    threads_.emplace_back(std::bind_front(&Observer::FollowKubelet, this));
    threads_.emplace_back(std::bind_front(&Observer::FollowRuntime, this));
    threads_.emplace_back(
        std::bind_front(RunProbes, std::bind_front(&Observer::TradeProbes, this)));
    return {};
  }

  std::optional<Board> board;  // Once it has started.

 private:
  // Logs a trouble when it begins or changes, and when it ends.
  template <typename T>
  void Note(const std::string& source, const Result<T>& result) {
    const auto code = result ? std::nullopt : std::optional(result.error().code);
    const std::scoped_lock lock(troubles_mutex_);
    if (std::exchange(troubles_[source], code) == code) return;
    const Json fields = {{"source", source}};
    result ? log_.Info("recovered", fields) : log_.Warn("degraded", result.error(), fields);
  }

  void Digest(const KubeletNews& news) {
    Note("kubelet", news.pods);
    Note("probe-counters", news.counters);
    if (news.pods) known_ = *news.pods;
  }

  void FollowKubelet(const std::stop_token& stop) {
    const kube::Client kubelet = kubelet_.Cancellable(stop);
    while (Clock::Real().Sleep(kKubeletInterval, stop)) {
      KubeletNews news = AskKubelet(kubelet, known_, Now());
      if (stop.stop_requested()) return;
      Digest(news);
      std::unique_lock lock(board->mutex);
      board->news = std::move(news);
      // Only the view knows which pods run on that the kubelet has stopped listing.
      const PodList specs = board->view.Specs();
      lock.unlock();
      Note("spec-cache", cache_.Save(specs));
    }
  }

  void FollowRuntime(const std::stop_token& stop) {
    while (Clock::Real().Sleep(kRuntimeInterval, stop)) {
      std::unique_lock lock(board->mutex);
      std::optional<KubeletNews> news = std::exchange(board->news, std::nullopt);
      lock.unlock();
      Result<RuntimePods> running = runtime_.Poll();
      Note("runtime", running);

      lock.lock();
      if (news) board->view.Hear(*std::move(news));
      board->runtime_failure = running ? std::nullopt : std::optional(running.error());
      if (!running) continue;
      board->view.Refresh(*std::move(running), Now());
      board->runtime_read = Clock::Real().Now();
    }
  }

  std::vector<ProbeOrder> TradeProbes(const std::vector<ProbeOutcome>& outcomes) {
    const std::scoped_lock lock(board->mutex);
    for (const ProbeOutcome& outcome : outcomes) board->view.Record(outcome, Now());
    // Without the runtime we cannot know that an address still belongs to its pod.
    return board->Outage() ? std::vector<ProbeOrder>() : board->view.DueProbes(Now());
  }

  Runtime runtime_;
  kube::Client kubelet_;
  SpecCache cache_;
  serve::Log& log_;
  PodList known_;
  std::mutex troubles_mutex_;
  std::map<std::string, std::optional<ErrorCode>> troubles_;  // By source.
  std::vector<std::jthread> threads_;                         // Last, so that they end first.
};

}  // namespace

Result<std::shared_ptr<Board>> Observe(Runtime runtime, kube::Client kubelet, std::string node_name,
                                       const std::string& spec_cache, serve::Log& log) {
  auto observer =
      std::make_shared<Observer>(std::move(runtime), std::move(kubelet), spec_cache, log);
  RETURN_IF_ERROR(observer->Start(std::move(node_name)));
  return std::shared_ptr<Board>(observer, &*observer->board);
}

}  // namespace truestatus::node
