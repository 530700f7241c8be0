#pragma once

#include <bit>
#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "serve/address.h"
#include "serve/http.h"
#include "serve/log.h"
#include "serve/metrics.h"
#include "serve/tls.h"

namespace truestatus::serve {

struct Limits {
  size_t connections = 64;
  size_t head_bytes = 16384;   // The request line and the headers together.
  Duration read_time{5000};    // For a whole request to arrive.
  Duration write_time{30000};  // For a whole reply to be taken.
};

struct ServerOptions {
  std::vector<Address> addresses;  // A Unix socket is made for its owner only.
  std::optional<TlsOptions> tls;   // For the TCP addresses.
  Routes routes;
  Limits limits;
};

// The requests and connections that were turned away.
struct Refusals {
  // Logs the 1st, 2nd, 4th, 8th and so on of each kind, so that a client cannot flood the log.
  void Add(std::string_view reason, Log& log) {
    const uint64_t total = counter.Add(reason);
    if (!std::has_single_bit(total)) return;
    log.Warn("refused a client", {{"reason", reason}, {"total", total}});
  }

  Counter counter{"truestatus_http_refused_total",
                  "Requests and connections that were turned away.",
                  "reason",
                  {"oversized", "malformed", "slow", "busy", "handshake"}};
};

// Serves from Start until it is destroyed. Whatever clients do, its threads and its memory stay
// within the Limits.
class Server {
 public:
  // Logs "listening" with each address. `refusals` and `log` must outlive it.
  static Result<std::unique_ptr<Server>> Start(ServerOptions options, Refusals& refusals, Log& log);
  virtual ~Server() = default;
};

}  // namespace truestatus::serve
