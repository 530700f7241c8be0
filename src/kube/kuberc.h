#pragma once

#include <string>

#include "kube/config.h"

namespace truestatus::kube {

// Holds a credential plugin's command against the credentialPluginPolicy of the user's kuberc, as
// kubectl does. Returns the command to run. `explicit_path` is that of --kuberc.
Result<std::string> PermittedPlugin(const std::string& command, const std::string& explicit_path,
                                    const Environment& environment);

}  // namespace truestatus::kube
