#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>
#include <stop_token>
#include <string>

#include "base/error.h"
#include "kube/config.h"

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

// Keeps an Identity's credential fresh, for all threads. A plugin is run by one at a time.
class Credentials {
 public:
  // `plugin_timeout` bounds a plugin that nobody is at the terminal for; 0 for no bound.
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

}  // namespace truestatus::kube
