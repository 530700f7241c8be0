#pragma once

#include <atomic>
#include <map>
#include <span>
#include <string>
#include <vector>

#include "live/comparison.h"
#include "live/reflector.h"
#include "live/servers.h"

namespace truestatus::live {

enum class Pulse : uint8_t {
  kRegular,
  kOnDoubt,  // At the start, and after a watch has failed. The caller must notice a silence.
};

// An Informer's reflectors, and the choice of the API server that they read through. It asks that
// server for a pulse every few seconds, since a stopped one, or one whose etcd has stopped, leaves
// its watches open and silent. For any thread.
class Uplink {
 public:
  // We may read pods in `pulse_ns`, if we may anywhere.
  Uplink(const kube::Client& client, std::string pulse_ns, DeltaQueue& queue,
         const OnWatchError& on_error, Pulse pulse);
  ~Uplink();

  void Reflect(size_t source, kube::Collection collection);
  // When it returns, that reflector has queued its last delta.
  void Drop(size_t source);
  // Of the server in use. It is stopped when the reflectors are started anew.
  kube::Client client() const;

  // Learns which servers there are: those that `urls` name, or else the cluster's.
  void FindServers(std::span<const std::string> urls, const std::stop_token& stop);
  // Moves to another server, if one answers. Does nothing if `from` has been stopped already.
  void Leave(const kube::Client& from, const Error& why, const std::stop_token& stop);
  // Lists those collections again, through a server whose cache has the object right if there is
  // one.
  void CatchUp(std::span<const Missed> missed, const std::stop_token& stop);

 private:
  struct Server {
    std::string address;
    kube::Client client;
  };

  void TakePulses(const std::stop_token& stop);
  // The configured one first, and the one in use last.
  std::vector<Server> Servers() const;
  void Restart(const Server& server, const Error& why, std::span<const Missed> missed = {});
  // One thread at a time may touch the reflectors. It may wait for them, so it holds no mutex.
  void WithReflectors(const std::function<void()>& work);

  const Server configured_;
  const std::string pulse_ns_;
  DeltaQueue& queue_;
  const OnWatchError on_error_;
  const Pulse when_;
  std::atomic<bool> doubted_ = false;

  mutable std::mutex mutex_;
  Server current_;
  std::stop_source left_;
  std::vector<Server> found_;
  std::condition_variable_any freed_;
  bool busy_ = false;

  std::map<size_t, Reflector> reflectors_;  // By source.
  Task<> pulse_;
};

}  // namespace truestatus::live
