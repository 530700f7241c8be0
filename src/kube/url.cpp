#include "kube/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>
#include <fmt/format.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "base/text.h"

namespace truestatus::kube {
namespace {

std::string UrlPart(CURLU* url, CURLUPart part) {
  char* text = nullptr;
  if (curl_url_get(url, part, &text, 0) != CURLUE_OK) return "";
  std::string copy = text;
  curl_free(text);
  return copy;
}

// An IP address as its 32 or 128 binary digits. Empty if it is none.
std::string IpBits(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const bool v6 = text.find(':') != std::string_view::npos;
  std::vector<uint8_t> bytes(v6 ? 16 : 4);
  if (inet_pton(v6 ? AF_INET6 : AF_INET, std::string(text).c_str(), bytes.data()) != 1) return "";
  return fmt::format("{:08b}", fmt::join(bytes, ""));
}

// `network` is an address, or one with "/bits".
bool InNetwork(std::string_view host, std::string_view network) {
  const size_t slash = network.find('/');
  const std::string ip = IpBits(host);
  const std::string base = IpBits(network.substr(0, slash));
  if (ip.empty() || ip.size() != base.size()) return false;
  if (slash == std::string_view::npos) return ip == base;
  const int64_t prefix = ParseInteger(network.substr(slash + 1)).value_or(-1);
  return prefix >= 0 && prefix <= std::ssize(base) && ip.starts_with(base.substr(0, prefix));
}

bool Exempts(std::string_view entry, const Url& url) {
  const std::string host = Lowercase(url.host);
  if (entry == "*" || InNetwork(host, entry)) return true;
  if (const size_t colon = entry.rfind(':'); colon != std::string_view::npos) {
    if (!url.Address().ends_with(entry.substr(colon))) return false;
    entry = entry.substr(0, colon);
  }
  if (entry.starts_with("*.")) entry.remove_prefix(1);
  if (entry.empty()) return false;
  if (!IpBits(host).empty()) return InNetwork(host, entry);
  if (entry.starts_with('.')) return host.ends_with(entry);
  return host == entry || host.ends_with("." + std::string(entry));
}

std::string EitherCase(const Environment& environment, const std::string& name) {
  const std::string upper = environment.Get(name);
  return upper.empty() ? environment.Get(Lowercase(name)) : upper;
}

}  // namespace

std::string Url::Address() const {
  if (!port.empty()) return Authority();
  return host + (scheme == "https" ? ":443" : ":80");
}

std::optional<Url> ParseUrl(const std::string& text, const std::string& default_scheme) {
  const std::string whole =
      text.find("://") == std::string::npos ? default_scheme + "://" + text : text;
  const std::unique_ptr<CURLU, decltype(&curl_url_cleanup)> parsed(curl_url(), curl_url_cleanup);
  if (!parsed || curl_url_set(parsed.get(), CURLUPART_URL, whole.c_str(),
                              CURLU_NON_SUPPORT_SCHEME) != CURLUE_OK) {
    return std::nullopt;
  }
  Url url{.scheme = Lowercase(UrlPart(parsed.get(), CURLUPART_SCHEME)),
          .host = UrlPart(parsed.get(), CURLUPART_HOST),
          .port = UrlPart(parsed.get(), CURLUPART_PORT),
          .path = UrlPart(parsed.get(), CURLUPART_PATH)};
  while (url.path.ends_with('/')) url.path.pop_back();
  if (url.host.empty()) return std::nullopt;
  return url;
}

std::string UrlHost(const std::string& host) {
  return host.find(':') == std::string::npos || host.starts_with('[') ? host : "[" + host + "]";
}

std::string ProxyFor(const Url& url, const Environment& environment) {
  const std::string exemptions =
      "127.0.0.0/8,::1," + Lowercase(EitherCase(environment, "NO_PROXY"));
  const auto exempts = [&](std::string_view entry) { return Exempts(Trim(entry), url); };
  if (url.host == "localhost" || std::ranges::any_of(Split(exemptions, ','), exempts)) return "";
  return EitherCase(environment, url.scheme == "https" ? "HTTPS_PROXY" : "HTTP_PROXY");
}

}  // namespace truestatus::kube
