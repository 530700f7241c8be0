#pragma once

#include <memory>
#include <optional>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "serve/address.h"
#include "serve/http.h"
#include "serve/log.h"
#include "serve/refusals.h"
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

// Serves from Start until it is destroyed. Whatever clients do, its threads and its memory stay
// within the Limits.
class Server {
 public:
  // Logs "listening" with each address. `refusals` and `log` must outlive it.
  static Result<std::unique_ptr<Server>> Start(ServerOptions options, Refusals& refusals, Log& log);
  ~Server();

  // With the ports that were chosen.
  std::vector<Address> addresses() const;

 private:
  class Acceptor;

  explicit Server(std::unique_ptr<Acceptor> acceptor);

  std::unique_ptr<Acceptor> acceptor_;
};

}  // namespace truestatus::serve
