#pragma once

#include <optional>
#include <string>

#include "kube/config.h"

namespace truestatus::kube {

// It leaves out any user and password, so it is safe to print.
struct Url {
  std::string scheme;
  std::string host;  // An IPv6 address is in brackets.
  std::string port;  // Empty for the scheme's own.
  std::string path;  // No slash at the end.

  std::string Authority() const { return port.empty() ? host : host + ":" + port; }
  std::string Address() const;  // Always with a port.
  std::string str() const { return scheme + "://" + Authority() + path; }
};

// `default_scheme` is for text that has none, such as "10.0.0.1:6443".
std::optional<Url> ParseUrl(const std::string& text, const std::string& default_scheme = "https");

// Puts an IPv6 address in brackets.
std::string UrlHost(const std::string& host);

// The proxy that Go picks for `url` from HTTPS_PROXY, HTTP_PROXY and NO_PROXY; empty for none.
std::string ProxyFor(const Url& url, const Environment& environment);

}  // namespace truestatus::kube
