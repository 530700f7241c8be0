#pragma once

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "base/progress.h"
#include "kube/client.h"
#include "live/reader.h"
#include "verify/report.h"

namespace truestatus::live {

struct Request {
  verify::Scope scope;
  Seconds grace{30};
  std::vector<verify::Ignore> ignores;
  Progress progress = NoProgress;
  std::vector<std::string> api_servers;  // URLs. If there are none, the cluster is asked.
  // Adds what nodes say of their pods, before each look is judged. `doubted` holds the units that
  // are being looked at again, and is empty at the first look.
  std::function<Result<>(model::Cluster& cluster, std::span<const model::ObjectKey> doubted)>
      add_node_evidence;
  // Does not wait for a disagreement to end or to outlast the grace, so some may stay `settling`
  // or `suspect`. What is `wrong` is still confirmed.
  bool one_look = false;
  // Reads warning Events and quotas even if nothing is wrong.
  bool always_read_blockers = false;
  // Lists each kind in full, however few objects the scope picks.
  bool whole = false;
  Journal* journal = nullptr;
};

// Lists what the scope needs and judges it. If all agrees it returns at once. Otherwise it looks
// again until each disagreement has ended or is confirmed as wrong, and then looks for causes.
// A namespace or a named object that does not exist is kNotFound.
Result<verify::Examination> Examine(const kube::Client& client, const Request& request);

// Reads those units again, past every cache: the facts behind them, their new children, and last
// their own status. It updates `cluster` and `options.now`, and leaves `report` as it was.
// A unit need not be in the cluster yet, and one that is gone is erased.
Result<> Reread(const kube::Client& client, std::span<const model::ObjectKey> units,
                verify::Examination& examination);

}  // namespace truestatus::live
