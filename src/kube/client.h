#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/clock.h"
#include "base/error.h"
#include "base/json_fwd.h"
#include "base/time.h"
#include "kube/config.h"

namespace truestatus::kube {

using Query = std::vector<std::pair<std::string, std::string>>;  // Not yet encoded.

struct Request {
  std::string method = "GET";
  std::string path;  // "/api/v1/pods", already encoded.
  Query query;
  std::string body;
  std::string content_type = "application/json";  // Of the body, if there is one.
  std::string accept = "application/json";
  std::vector<std::string> headers;  // Any others, as "Name: value".
  // For an error, after "cannot ": "list pods in namespace shop". By default, the method and path.
  std::string action;
  // For the whole request; 0 for none. By default --request-timeout, which streams ignore.
  std::optional<Duration> timeout;
  // How long the server may stay silent. By default 30 s, or the timeout if that is longer.
  std::optional<Duration> idle_timeout;
  // Wait out a 429. Repeat a GET also after a 5xx with Retry-After, or if its connection broke.
  // Nothing else is ever sent twice, unless it was turned away for its credential.
  bool retry = true;
};

struct Response {
  int status = 0;
  std::string body;
  std::optional<Seconds> retry_after;

  bool ok() const { return status >= 200 && status < 300; }
};

// Takes a body's bytes as they arrive, cut anywhere. An error ends the request, which returns it.
using ByteSink = std::function<Result<>(std::string_view bytes)>;

enum class NamedBy : uint8_t { kUser, kCluster };

// Makes one try of one request; see connection.h.
struct Transfer;
struct Outcome;
using Transport = std::function<Outcome(const Transfer&, const std::stop_token&)>;

// HTTP to one server as one user.
//
// A Client is a cheap handle, and any number of threads may use it or its copies at once: each
// request borrows a connection from a pool that the copies share. A sink may make requests too.
class Client {
 public:
  // It does not connect yet. Without a transport it uses the network.
  static Result<Client> Create(Config config, Transport transport = {},
                               Clock& clock = Clock::Real());

  // The body of a 2xx reply. Any other is an Error with the code that base/error.h gives it.
  Result<std::string> Fetch(const Request& request) const;
  // The same, parsed. Null if it is not JSON.
  Result<Json> FetchJson(const Request& request) const;
  // The same, handing the body over as it arrives. A timeout is kUnreachable. Nothing is repeated
  // once the sink has had a byte.
  Result<> Stream(const Request& request, const ByteSink& sink) const;
  // The reply, whatever its status. It fails only if there is none.
  Result<Response> Exchange(const Request& request) const;
  // Likewise, but the body of a 2xx reply goes to the sink, as in Stream.
  Result<Response> Exchange(const Request& request, const ByteSink& sink) const;
  // The Error that Fetch makes of a reply that is not ok.
  Error Refusal(const Request& request, const Response& response) const;

  // A copy whose requests and waits end at once, with kCancelled, when a stop is requested.
  Client Cancellable(std::stop_token stop) const;
  // A copy that dials "10.0.0.2:6443" or "[fd00::2]:6443", and gives up connecting sooner. TLS is
  // verified as before, for the same name, or else for kubernetes.default.svc. Where nothing is
  // verified, it fails for an address that the user has not named: anyone may be listening there.
  Result<Client> PinnedTo(std::string address, NamedBy named_by) const;
  // A client with the same credentials for another server, such as a kubelet.
  Client For(Server server) const;

  // Gets the credential now, which the first request would otherwise do. It does not connect.
  Result<> LogIn() const;

  // The server's clock, from the Date of its latest reply. It asks only if there has been none.
  Result<Time> Now() const;
  Result<std::string> Version() const;  // "v1.34.3"

  // Fails with kCancelled once a stop is requested.
  Result<> Sleep(Duration time) const;

  const Config& config() const;
  Clock& clock() const;
  const std::stop_token& stop() const { return stop_; }

 private:
  struct Shared;

  explicit Client(std::shared_ptr<Shared> shared) : shared_(std::move(shared)) {}

  std::shared_ptr<Shared> shared_;
  std::stop_token stop_;
};

}  // namespace truestatus::kube
