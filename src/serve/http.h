#pragma once

#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

namespace truestatus::serve {

inline constexpr std::string_view kTextType = "text/plain; charset=utf-8";
inline constexpr std::string_view kJsonType = "application/json";
// For a token that must pass through an API server's proxy, which drops Authorization.
inline constexpr const char* kRelayedTokenHeader = "Truestatus-Token";

// The subject of a client certificate that the client CA has signed.
struct Identity {
  std::string user;                 // The common name.
  std::vector<std::string> groups;  // The organizations.
};

// A GET or a HEAD. No other method, and no body, ever reaches a handler.
struct Request {
  std::string path;  // Decoded.
  std::multimap<std::string, std::string> query;
  std::string bearer_token;
  std::optional<Identity> certificate;
  std::string relayed_token;
  bool on_loopback = false;  // Both ends are loopback addresses, or it came by a Unix socket.
};

struct Response {
  int status = 200;
  std::string_view content_type = kTextType;
  std::shared_ptr<const std::string> body;  // Shared, so that a large one is not copied.
};

inline Response Reply(int status, std::string body, std::string_view content_type = kTextType) {
  return {status, content_type, std::make_shared<const std::string>(std::move(body))};
}

// Called on several threads at once.
using Handler = std::function<Response(const Request&)>;

// By path. One that ends in a slash also takes every path below it.
using Routes = std::map<std::string, Handler, std::less<>>;

}  // namespace truestatus::serve
