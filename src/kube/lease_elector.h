#pragma once

#include <functional>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>
#include <thread>

#include "kube/client.h"
#include "kube/lease.h"

namespace truestatus::kube {

struct ElectionOptions {
  std::string ns;
  std::string name;
  std::string identity;  // Unique among the candidates.
  // All three are called on the elector's own threads. `on_change` may not call it back.
  std::function<Client()> client;
  std::function<void(bool leading)> on_change;
  std::function<void(const Error&)> on_error;
};

// Stands for election for as long as it lives, and gives the Lease up when it goes.
class Elector {
 public:
  explicit Elector(ElectionOptions options);

  // Empty unless it leads now. Ask before each write, and make the write cancellable by the token,
  // which is stopped before anyone else can take the Lease.
  std::optional<std::stop_token> Term() const;

 private:
  void Run(const std::stop_token& stop);
  Result<> Campaign(const Client& client);
  Result<> Stand(const Client& client, const Json& lease);
  Result<> Resign(const Client& client);
  void FollowTerm();
  Result<Json> ReadLease(const Client& client) const;
  Result<Json> WriteLease(const Client& client, const Json& lease) const;

  const ElectionOptions options_;
  mutable std::mutex mutex_;
  Candidate candidate_;
  std::optional<std::stop_source> term_;
  std::string stored_;  // The Lease as our last write left it, while no request has failed since.
  std::jthread thread_;
};

// The host's name, and a random part that tells two processes on it apart.
std::string UniqueIdentity();

}  // namespace truestatus::kube
