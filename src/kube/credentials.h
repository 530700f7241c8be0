#pragma once

#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/clock.h"
#include "base/error.h"
#include "kube/config.h"

// What we prove ourselves with and verify a server by, kept fresh.
namespace truestatus::kube {

// What one request presents.
struct Credential {
  std::string token;
  std::string basic;  // "user:password" in base64.
  std::string certificate_pem;
  std::string key_pem;
  std::optional<Time> renew_at;  // By this machine's clock.

  bool SameSecretAs(const Credential& other) const;
};

// Runs a kubeconfig's credential plugin. Its standard error is ours. Unless it has the terminal it
// gets `timeout`, or five minutes if that is 0.
Result<Credential> RunExecPlugin(const ExecPlugin& plugin, Duration timeout,
                                 const std::stop_token& stop, const Clock& clock = Clock::Real());

// Keeps an Identity's credential fresh, for all threads. A plugin is run by one at a time.
class Credentials {
 public:
  Credentials(Identity identity, Duration plugin_timeout)
      : identity_(std::move(identity)), plugin_timeout_(plugin_timeout) {}

  Result<std::shared_ptr<const Credential>> Current(Time now, const std::stop_token& stop);
  // The server refused it, so the next call of Current reads or asks for it again.
  void Refused(const std::shared_ptr<const Credential>& credential);

 private:
  Result<Credential> ReadAgain(Time now);

  Identity identity_;  // With the last good contents of its files.
  Duration plugin_timeout_;
  std::mutex mutex_;
  std::shared_ptr<const Credential> current_;
};

// The certificates that a server is verified by. Those in a file are rotated under us. For any
// thread.
class Authority {
 public:
  using Pem = std::shared_ptr<const std::string>;

  explicit Authority(const Server& server)
      : file_(server.ca_file), pem_(std::make_shared<const std::string>(server.ca_pem)) {}

  // As the file had them within the last minute. Empty text for the system's roots.
  Pem Current(Instant now);
  // They did not vouch for the server. Returns whether the file has others by now.
  bool Renew(const Pem& failed);

 private:
  void ReadAgain();

  const std::string file_;
  std::mutex mutex_;
  Pem pem_;
  Instant read_again_at_ = Instant::min();
};

}  // namespace truestatus::kube
