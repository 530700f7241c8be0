#include "kube/url.h"

#include <arpa/inet.h>
#include <curl/curl.h>

#include <algorithm>
#include <array>
#include <memory>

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

struct IpAddress {
  std::array<uint8_t, 16> bytes{};
  int64_t bits = 0;
};

std::optional<IpAddress> ParseIp(std::string_view text) {
  if (text.starts_with('[') && text.ends_with(']')) text = text.substr(1, text.size() - 2);
  const std::string terminated(text);
  IpAddress ip;
  if (inet_pton(AF_INET, terminated.c_str(), ip.bytes.data()) == 1) {
    ip.bits = 32;
  } else if (inet_pton(AF_INET6, terminated.c_str(), ip.bytes.data()) == 1) {
    ip.bits = 128;
  } else {
    return std::nullopt;
  }
  return ip;
}

// `network` is an address, or one with "/bits".
bool InNetwork(std::string_view host, std::string_view network) {
  const size_t slash = network.find('/');
  const auto ip = ParseIp(host);
  const auto base = ParseIp(network.substr(0, slash));
  if (!ip || !base || ip->bits != base->bits) return false;
  const int64_t prefix = slash == std::string_view::npos
                             ? base->bits
                             : ParseInteger(network.substr(slash + 1)).value_or(-1);
  if (prefix < 0 || prefix > base->bits) return false;
  for (size_t bit = 0; bit < static_cast<size_t>(prefix); ++bit) {
    if (((ip->bytes[bit / 8] ^ base->bytes[bit / 8]) & (0x80U >> (bit % 8))) != 0) return false;
  }
  return true;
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
  if (ParseIp(host)) return InNetwork(host, entry);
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
