#pragma once

#include <stop_token>

#include "kube/config.h"
#include "kube/credentials.h"

namespace truestatus::kube {

// Runs a kubeconfig's credential plugin. Its standard error is ours. `timeout` applies unless it
// is 0 or the plugin has the terminal.
Result<Credential> RunExecPlugin(const ExecPlugin& plugin, Duration timeout,
                                 const std::stop_token& stop);

}  // namespace truestatus::kube
