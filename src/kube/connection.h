#pragma once

#include <curl/curl.h>

#include <cstdint>
#include <functional>
#include <memory>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/client.h"
#include "kube/credentials.h"

namespace truestatus::kube {

// One try of one request.
struct Transfer {
  const Server& server;
  const std::string& ca_pem;  // In place of the server's, which may be out of date.
  const Credential& credential;
  const Request& request;
  std::string url;      // Its host is the name that TLS verifies.
  std::string address;  // What to dial, as "host:port", if not the URL's own.
  std::vector<std::string> headers;
  Duration connect_timeout;
  Duration idle_timeout;
  Duration timeout;                   // 0 for none.
  const ByteSink& sink;               // For the body of a 2xx reply.
  std::function<void(Time)> on_date;  // Told the Date header as it arrives.
};

// Why a transfer gave no whole reply.
enum class Mishap : uint8_t {
  kNone,
  kCancelled,
  kSinkFailed,
  kNoSuchHost,
  kCannotConnect,
  kConnectTimeout,
  kProxy,
  kUntrusted,
  kHandshake,
  kBadCertificate,
  kBadAuthority,
  kSilent,
  kTimeout,
  kBroken,
  kOther,
};

struct Outcome {
  Mishap mishap = Mishap::kNone;
  std::string detail;  // In libcurl's words.
  Error sink_error;
  Response response;       // It has a body only if it is not ok.
  bool delivered = false;  // The sink has had bytes.
};

// One kept-alive connection, for one thread at a time.
class Connection {
 public:
  Connection();

  Outcome Perform(const Transfer& transfer, const std::stop_token& stop);

 private:
  // The multi handle owns the socket, and lets another thread interrupt a wait.
  std::unique_ptr<CURLM, decltype(&curl_multi_cleanup)> multi_;
  std::unique_ptr<CURL, decltype(&curl_easy_cleanup)> easy_;
};

}  // namespace truestatus::kube
