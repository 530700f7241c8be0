#include "node/probe_spec.h"

#include <arpa/inet.h>
#include <fmt/core.h>

#include <algorithm>

#include "base/json.h"
#include "kube/secrets.h"

namespace truestatus::node {
namespace {

int64_t PortNumber(const Json& port, const Json& container) {
  if (port.is_number_integer()) return port.get<int64_t>();
  for (const Json& declared : ArrayAt(container, {"ports"})) {
    if (At(declared, {"name"}) == port) return IntegerAt(declared, {"containerPort"});
  }
  return 0;
}

ProbeSpec ReadProbe(const Json& probe, const Json& container, kube::ProbeType type) {
  const auto number = [&](std::string_view key, int64_t fallback) {
    const int64_t given = IntegerAt(probe, {key});
    return given > 0 ? std::min<int64_t>(given, INT32_MAX) : fallback;
  };
  ProbeSpec spec{.container = StringAt(container, {"name"}),
                 .type = type,
                 .thresholds = {number("successThreshold", 1), number("failureThreshold", 3)},
                 .initial_delay = Seconds(number("initialDelaySeconds", 0)),
                 .period = Seconds(number("periodSeconds", 10)),
                 .timeout = Seconds(number("timeoutSeconds", 1))};
  const Json& http = At(probe, {"httpGet"});
  const Json& action = http.is_object() ? http : At(probe, {"tcpSocket"});
  if (!action.is_object()) return spec;
  spec.scheme = "tcp";
  if (http.is_object()) spec.scheme = StringAt(http, {"scheme"}) == "HTTPS" ? "https" : "http";
  spec.host = StringAt(action, {"host"});
  spec.port = PortNumber(At(action, {"port"}), container);
  spec.path = StringAt(action, {"path"});
  for (const Json& header : ArrayAt(action, {"httpHeaders"})) {
    spec.headers.push_back(StringAt(header, {"name"}) + ": " + StringAt(header, {"value"}));
  }
  return spec;
}

// Empty for anything but a literal address, so that no name is ever looked up.
std::string UrlHost(const std::string& address) {
  in6_addr parsed{};
  if (address.find('\0') != std::string::npos) return "";
  if (inet_pton(AF_INET, address.c_str(), &parsed) == 1) return address;
  return inet_pton(AF_INET6, address.c_str(), &parsed) == 1 ? "[" + address + "]" : "";
}

}  // namespace

std::vector<ProbeSpec> ReadProbes(const Json& pod) {
  std::vector<ProbeSpec> probes;
  for (const std::string_view list : {"initContainers", "containers"}) {
    for (const Json& container : ArrayAt(pod, {"spec", list})) {
      // The startup probe goes first, since the other waits for it.
      for (const auto& [key, type] : {std::pair{"startupProbe", kube::ProbeType::kStartup},
                                      std::pair{"readinessProbe", kube::ProbeType::kReadiness}}) {
        const Json& probe = At(container, {key});
        if (probe.is_object()) probes.push_back(ReadProbe(probe, container, type));
      }
    }
  }
  return probes;
}

std::optional<ProbeTarget> AimProbe(const ProbeSpec& probe,
                                    std::span<const std::string> addresses) {
  if (probe.scheme.empty() || addresses.empty() || probe.port < 1 || probe.port > UINT16_MAX ||
      !kube::FitsInHeader(probe.path) || !std::ranges::all_of(probe.headers, kube::FitsInHeader)) {
    return std::nullopt;
  }
  std::string address = probe.host.empty() ? addresses.front() : probe.host;
  if (address == "localhost") address = "127.0.0.1";
  const std::string host = UrlHost(address);
  if (host.empty() || std::ranges::find(addresses, address) == addresses.end()) return std::nullopt;

  const bool connect_only = probe.scheme == "tcp";
  return ProbeTarget{fmt::format("{}://{}:{}{}{}", connect_only ? "http" : probe.scheme, host,
                                 probe.port, probe.path.starts_with('/') ? "" : "/", probe.path),
                     connect_only, probe.headers, probe.timeout};
}

}  // namespace truestatus::node
