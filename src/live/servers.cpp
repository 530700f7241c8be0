#include "live/servers.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "base/json.h"
#include "base/parallel.h"
#include "base/text.h"
#include "kinds/service/service.h"
#include "kube/read.h"
#include "kube/url.h"

namespace truestatus::live {
namespace {

constexpr Seconds kReachTimeout{5};
constexpr size_t kServersTriedAtOnce = 16;
// A server renews its identity Lease every 10 s. A dead one's lingers for an hour.
constexpr Seconds kIdentityLifetime{60};

void AddAddresses(const kinds::BackendGroup& group, std::set<std::string>& addresses) {
  if (group.ports.empty()) return;
  for (const kinds::Backend& backend : group.backends) {
    addresses.insert(
        fmt::format("{}:{}", kube::UrlHost(backend.ip.str()), group.ports.front().number));
  }
}

// What the servers advertise behind the Service default/kubernetes. Empty if we may not know.
Result<std::set<std::string>> AdvertisedAddresses(const kube::Client& client) {
  std::set<std::string> addresses;
  for (const model::Kind kind : {kinds::EndpointSlice::kKind, kinds::Endpoints::kKind}) {
    const auto found =
        kube::Get(client, {kind, model::Symbol("default"), model::Symbol("kubernetes")});
    if (!found && found.error().code != ErrorCode::kForbidden) return Fail(found.error());
    if (!found || !*found) continue;
    if (const auto* slice = (*found)->As<kinds::EndpointSlice>()) {
      AddAddresses(slice->group, addresses);
    } else {
      for (const auto& subset : (*found)->As<kinds::Endpoints>()->subsets) {
        AddAddresses(subset, addresses);
      }
    }
    if (!addresses.empty()) break;
  }
  return addresses;
}

// 0 before Kubernetes 1.26, or if we may not know.
size_t CountIdentities(const kube::Client& client) {
  std::vector<Time> renewals;
  const auto listed =
      kube::List(client, model::Lease::kKind,
                 {.ns = std::string(model::kSystemNamespace),
                  .label_selector = "apiserver.kubernetes.io/identity=kube-apiserver"},
                 [&](const model::Object& lease) {
                   renewals.push_back(lease.As<model::Lease>()->renewed.time());
                 });
  const Result<Time> now = client.Now();
  if (!listed || !now) return 0;
  return std::ranges::count_if(renewals, [&](Time at) { return *now - at < kIdentityLifetime; });
}

ApiServer Reach(const Result<kube::Client>& client, std::string address) {
  const Result<Json> reply = client.and_then([](const kube::Client& direct) {
    return direct.FetchJson(
        {.path = "/version", .action = "reach the API server", .timeout = kReachTimeout});
  });
  if (reply) return {std::move(address), *client, StringAt(*reply, {"gitVersion"})};
  const Error& error = reply.error();
  return {.address = std::move(address), .problem = error.reason()};
}

std::vector<ApiServer> ReachEach(const kube::Client& client, const std::set<std::string>& addresses,
                                 kube::NamedBy named_by) {
  std::vector<ApiServer> servers;
  for (const std::string& address : addresses) servers.push_back({.address = address});
  std::ignore = InParallel(servers.size(), kServersTriedAtOnce, [&](size_t i) -> Result<> {
    servers[i] = Reach(client.PinnedTo(servers[i].address, named_by), servers[i].address);
    return {};
  });
  return servers;
}

}  // namespace

size_t ApiServers::reached() const {
  return std::ranges::count_if(all, [](const ApiServer& one) { return one.client.has_value(); });
}

const kube::Client& ApiServers::AnyReached(const kube::Client& otherwise) const {
  for (const ApiServer& server : all) {
    if (server.client) return *server.client;
  }
  return otherwise;
}

bool ApiServers::complete() const { return running && reached() >= *running; }

std::string ApiServers::Tally() const {
  if (!running) return fmt::format("reached {} of an unknown number of API servers", reached());
  return fmt::format("reached {} of {}", reached(),
                     Count(static_cast<int64_t>(*running), "API server"));
}

Result<std::string> AddressIn(std::string_view url) {
  const std::optional<kube::Url> parsed = kube::ParseUrl(std::string(url));
  const bool plain = url.find_first_of("@?#%") == std::string_view::npos;
  if (plain && parsed && parsed->scheme == "https" && parsed->path.empty() && parsed->port != "0") {
    return parsed->Address();
  }
  // Whatever stands before an "@" may be a password.
  const std::string_view shown = url.substr(url.rfind('@') + 1);
  return Fail({ErrorCode::kUsage, fmt::format("cannot use --apiserver '{}'", shown),
               "it is not an https URL of a host and a port",
               "write it as in --apiserver https://10.0.0.2:6443"});
}

Result<ApiServers> FindApiServers(const kube::Client& client, std::span<const std::string> urls) {
  std::set<std::string> addresses;
  for (const std::string& url : urls) {
    const Result<std::string> address = AddressIn(url);
    RETURN_IF_ERROR(address);
    addresses.insert(*address);
  }
  // With servers named by hand, the kubeconfig's own may well be down.
  if (!addresses.empty()) {
    return ApiServers{ReachEach(client, addresses, kube::NamedBy::kUser), addresses.size()};
  }

  const Result<std::set<std::string>> advertised = AdvertisedAddresses(client);
  RETURN_IF_ERROR(advertised);
  ApiServers servers{ReachEach(client, *advertised, kube::NamedBy::kCluster)};
  if (const size_t running = std::max(advertised->size(), CountIdentities(client)); running > 0) {
    servers.running = running;
  }
  if (servers.reached() == 0) {
    const std::string& url = client.config().server.url;
    servers.all.emplace_back(Reach(client, url.substr(url.find("://") + 3))).front_door = true;
  }
  return servers;
}

}  // namespace truestatus::live
