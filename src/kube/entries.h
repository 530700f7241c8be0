#pragma once

#include "kube/config.h"
#include "kube/kubeconfig.h"

// From a kubeconfig's cluster and user, with the flags laid over them, to the parts of a Config.
namespace truestatus::kube {

Result<Server> ServerFrom(const KubeconfigEntry& cluster, const KubeconfigEntry& user,
                          const Overrides& overrides, const Environment& environment);

Result<Identity> IdentityFrom(const KubeconfigEntry& user, const KubeconfigEntry& cluster,
                              const Server& server, const Overrides& overrides);

Result<Impersonation> ImpersonationFrom(const KubeconfigEntry& user, const Overrides& overrides);

}  // namespace truestatus::kube
