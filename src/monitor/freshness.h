#pragma once

#include <map>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "live/probe.h"

namespace truestatus::monitor {

// What is known of the API servers' caches.
class Freshness {
 public:
  struct Server {
    bool reachable = false;
    std::map<std::string, live::CacheResult> caches;  // By resource.

    std::vector<std::string> StaleResources() const;
  };
  using Servers = std::map<std::string, Server, std::less<>>;  // By address.

  struct Answer {
    bool keep = true;  // In a load balancer's pool.
    std::string text;
  };

  // Forgets the servers that are not among these.
  void SetServers(const live::ApiServers& servers);
  void SetReachable(std::string_view address, bool reachable);
  void Record(std::span<const live::CacheResult> results);
  void Retract(const model::StaleCache& proof);

  // A stale server is taken out only while another answers and is not stale, so never all of them.
  Answer Ask(std::string_view address) const;
  std::vector<model::StaleCache> Proofs() const;
  const Servers& servers() const { return servers_; }

 private:
  Servers servers_;
};

}  // namespace truestatus::monitor
