#include "serve/address.h"

#include <fmt/core.h>
#include <sys/un.h>

#include "base/text.h"

namespace truestatus::serve {

std::string Address::str() const {
  if (is_unix()) return "unix:" + path;
  const bool ipv6 = host.find(':') != std::string::npos;
  return ipv6 ? fmt::format("[{}]:{}", host, port) : fmt::format("{}:{}", host, port);
}

Result<Address> ParseAddress(std::string_view text) {
  const auto refuse = [&](std::string cause) {
    return Fail({ErrorCode::kUsage, fmt::format("cannot listen on '{}'", text), std::move(cause),
                 "give --listen as HOST:PORT or unix:PATH"});
  };
  if (text.starts_with("unix:")) {
    const std::string_view path = text.substr(text.starts_with("unix:///") ? 7 : 5);
    constexpr size_t kLongest = sizeof(sockaddr_un::sun_path) - 1;
    if (path.empty()) return refuse("the path is empty");
    if (path.size() > kLongest) {
      return refuse(fmt::format("a socket's path has at most {} bytes", kLongest));
    }
    return Address{.path = std::string(path)};
  }

  const size_t colon = text.rfind(':');
  if (colon == std::string_view::npos) return refuse("it names no port");
  const std::optional<int64_t> port = ParseInteger(text.substr(colon + 1));
  if (!port || *port < 0 || *port > UINT16_MAX) {
    return refuse("the port is not a number from 0 to 65535");
  }
  std::string_view host = text.substr(0, colon);
  if (host.starts_with('[') && host.ends_with(']')) host = host.substr(1, host.size() - 2);
  if (host.find_first_of("/[] ") != std::string_view::npos) return refuse("that is not a host");
  return Address{.host = std::string(host), .port = static_cast<uint16_t>(*port)};
}

}  // namespace truestatus::serve
