#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "kube/backoff.h"
#include "kube/watch.h"
#include "live/mirror.h"
#include "live/mirror_news.h"

namespace truestatus::live {

using OnMishap = std::function<void(Mishap, std::optional<model::Kind>, const Error&)>;

// A thread that steps one kube::Watch, backs off when it fails, and turns what it learns into news.
class MirrorFeed : private kube::WatchSink {
 public:
  MirrorFeed(size_t position, kube::Collection collection, NewsQueue& queue, OnMishap on_mishap);

  // Goes on from where it stopped, through this client.
  void Start(const kube::Client& client);
  void AskToStop() { thread_.request_stop(); }
  // Also says that it is not keeping up, and why.
  void Stop(const Error& why, const std::stop_token& stop);
  // While it is stopped: has it begin with a list. A list may come from the very cache that had the
  // `witnesses` wrong, so those are read one by one instead.
  void Relist(std::vector<model::ObjectKey> witnesses);

 private:
  void Run();
  void Recover(const Error& error);
  void Pause(const kube::Backoff& backoff, int& setbacks);
  template <typename What>
  void Tell(What what) {
    queue_.Push({position_, std::move(what)}, stop_);
  }

  void ListBegan() override;
  void Listed(model::Object object) override;
  Result<> ListEnded() override;
  void Changed(model::Object object) override;
  void Deleted(model::ObjectKey key) override;
  void Skipped(const Error& error) override;

  const size_t position_;
  NewsQueue& queue_;
  const OnMishap on_mishap_;
  kube::Watch watch_;
  std::optional<kube::Client> client_;
  std::stop_token stop_;
  std::vector<model::ObjectKey> witnesses_;
  int setbacks_ = 0;  // Since a watch last ran for a while.
  int rebuffs_ = 0;   // Errors that the server answered with, since a watch last ran without one.
  int refusals_ = 0;  // In a row.
  bool has_watched_ = false;
  std::jthread thread_;
};

}  // namespace truestatus::live
