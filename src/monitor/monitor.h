#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "base/error.h"
#include "kube/client.h"
#include "serve/address.h"
#include "verify/judge.h"

namespace truestatus::monitor {

struct Options {
  serve::Address listen;
  bool public_report = false;  // Serve the names of objects beyond loopback.
  std::string ns;              // Empty for all namespaces.
  verify::Options judging;
  std::vector<std::string> apiservers;
  Duration probe_interval = Seconds(10);  // 0 for no probes of the caches.
  Duration compare_interval = Seconds(30);
  bool events = true;
  bool repair = false;
  int64_t most_repairs_per_hour = 60;
  std::string lease_ns;
  std::string lease_name;
};

// Runs until SIGTERM or SIGINT. It fails only if it cannot listen.
Result<> Run(const kube::Client& client, const Options& options);

}  // namespace truestatus::monitor
