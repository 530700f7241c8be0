#pragma once

#include <functional>
#include <optional>
#include <string_view>

#include "base/task.h"
#include "kube/backoff.h"
#include "kube/watch.h"
#include "live/delta_queue.h"

namespace truestatus::live {

// What an Informer survives.
enum class WatchError : uint8_t {
  kBadEvent,  // A malformed or oversized event.
  kExpired,   // 410: the kind is listed again.
  kFailed,    // A request failed, and is tried again.
  kGap,       // A kind is forbidden or not served.
  kBehind,    // Fresh reads proved that a watch has missed something.
  kMoved,     // It now reads through another API server.
};

std::string_view Name(WatchError error);

// Called from any thread. The kind is empty if the error concerns them all.
using OnWatchError = std::function<void(WatchError, std::optional<model::Kind>, const Error&)>;

// A thread that steps one kube::Watch into the queue, and backs off when it fails.
class Reflector {
 public:
  Reflector(Clock& clock, size_t source, kube::Collection collection, DeltaQueue& queue,
            const OnWatchError& on_error)
      : source_(source),
        queue_(queue),
        on_error_(on_error),
        watch_(std::move(collection)),
        task_(clock) {}

  // Goes on from where it stopped, through this client.
  void Start(const kube::Client& client);
  void RequestStop() { task_.RequestStop(); }
  // Also says that it is not keeping up, and why. The watch is the caller's until the next Start.
  kube::Watch& Stop(const Error& why);

 private:
  void Step(const kube::Client& client);
  void Recover(const kube::Client& client, const Error& error);
  void Rest(const kube::Client& client, const kube::Backoff& backoff, int& setbacks) const;

  const size_t source_;
  DeltaQueue& queue_;
  const OnWatchError& on_error_;
  kube::Watch watch_;
  int setbacks_ = 0;  // Since a watch last ran for a while.
  int rebuffs_ = 0;   // Errors that the server answered with, since a watch last ran without one.
  int refusals_ = 0;  // In a row.
  bool has_watched_ = false;
  Task<> task_;
};

}  // namespace truestatus::live
