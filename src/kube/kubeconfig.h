#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "kube/config.h"

// kubectl's files, the kubeconfig and the kuberc, as LoadConfig reads them.
namespace truestatus::kube {

// One named cluster, user or context.
struct KubeconfigEntry {
  Json fields;
  std::string file;  // That defines it.

  std::string Text(std::string_view key) const;
  // A relative path is relative to the file.
  std::string Path(std::string_view key) const;
};

// The kubeconfig files, merged.
struct Kubeconfig {
  using Entries = std::map<std::string, KubeconfigEntry>;

  std::vector<std::string> sought;  // The files that were looked for.
  std::vector<std::string> found;
  std::string current_context;
  Entries clusters;
  Entries users;
  Entries contexts;
};

// `explicit_path` is that of --kubeconfig, or empty.
Result<Kubeconfig> ReadKubeconfig(const std::string& explicit_path, const Environment& environment);

// For one of several contexts, from files that were read once.
Result<Config> LoadConfig(const Kubeconfig& files, const Overrides& overrides,
                          const Environment& environment);

// Fills in the server, the identity and the impersonation from those entries, with the flags laid
// over them.
Result<> ApplyEntries(const KubeconfigEntry& cluster, const KubeconfigEntry& user,
                      const Overrides& overrides, const Environment& environment, Config& config);

// Holds a credential plugin's command against the credentialPluginPolicy of the user's kuberc, as
// kubectl does. Returns the command to run. `explicit_path` is that of --kuberc.
Result<std::string> PermittedPlugin(const std::string& command, const std::string& explicit_path,
                                    const Environment& environment);

// A scalar as text: YAML makes a number of an unquoted name such as 2024.
std::string ScalarText(const Json& value);

}  // namespace truestatus::kube
