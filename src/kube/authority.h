#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <string>

#include "base/clock.h"
#include "kube/config.h"

namespace truestatus::kube {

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
