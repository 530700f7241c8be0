#pragma once

#include "cli/command.h"
#include "kube/client.h"
#include "kube/config.h"
#include "report/text.h"

namespace truestatus::cli {

// kubectl's connection flags, but for -n.
void AddConnectionFlags(Command& command, kube::Overrides& to);

// Reads the kubeconfig; the first request connects. The client's config() has the default
// namespace.
Result<kube::Client> Connect(const kube::Overrides& flags);

// The cluster's name, and how a suggested command reaches it.
report::Origin OriginOf(const kube::Config& config);

}  // namespace truestatus::cli
