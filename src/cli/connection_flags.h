#pragma once

#include "cli/command.h"
#include "kube/client.h"
#include "kube/config.h"

namespace truestatus::cli {

// kubectl's connection flags, but for -n.
class ConnectionFlags {
 public:
  // This object must outlive the Command.
  void AddTo(Command& command);

  // Reads the kubeconfig; the first request connects. The client's config() has the default
  // namespace, and the flags that a suggested command must carry.
  Result<kube::Client> Connect() const;

  const kube::Overrides& overrides() const { return overrides_; }

 private:
  kube::Overrides overrides_;
};

}  // namespace truestatus::cli
