#pragma once

#include <optional>
#include <stop_token>
#include <string>
#include <thread>
#include <vector>

#include "kube/client.h"
#include "node/board.h"
#include "node/runtime.h"
#include "serve/log.h"

namespace truestatus::node {

// Keeps a Board up to date. The runtime, the kubelet and our own probes have a thread each, since
// any of them may hang.
class Observer {
 public:
  Observer(Runtime runtime, kube::Client kubelet, std::string spec_cache, serve::Log& log)
      : runtime_(std::move(runtime)),
        kubelet_(std::move(kubelet)),
        spec_cache_(std::move(spec_cache)),
        log_(log) {}

  // Takes the first look, and goes on until it is destroyed. `node_name` may be empty.
  Result<> Start(std::string node_name);

  // These are good once it has started.
  Board& board() { return *board_; }
  const std::string& node_name() const { return node_name_; }

 private:
  // Logs a trouble when it begins or changes, and when it ends.
  class Trouble {
   public:
    explicit Trouble(std::string source) : source_(std::move(source)) {}
    void Update(const Error* error, serve::Log& log);

   private:
    std::string source_;
    std::optional<ErrorCode> code_;
  };

  void Digest(const KubeletNews& news);
  Result<> Save(PodList specs);
  void FollowKubelet(const std::stop_token& stop);
  void FollowRuntime(const std::stop_token& stop);
  void RunProbes(const std::stop_token& stop);

  Runtime runtime_;
  kube::Client kubelet_;
  std::string spec_cache_;
  serve::Log& log_;
  std::string node_name_;
  PodList known_;
  std::optional<PodList> saved_;
  Trouble pods_trouble_{"kubelet"};
  Trouble counters_trouble_{"probe-counters"};
  Trouble cache_trouble_{"spec-cache"};
  std::optional<Board> board_;
  std::vector<std::jthread> threads_;  // Last, so that they end first.
};

}  // namespace truestatus::node
