#pragma once

#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "base/error.h"
#include "base/time.h"

namespace truestatus::kube {

// kubectl's connection flags. An empty one was not given.
struct Overrides {
  std::string kubeconfig;
  std::string kuberc;
  std::string context;
  std::string cluster;
  std::string user;
  std::string server;
  std::string token;
  std::string username;
  std::string password;
  std::string certificate_authority;
  std::string client_certificate;
  std::string client_key;
  bool insecure_skip_tls_verify = false;
  std::string tls_server_name;
  std::string as;
  std::string as_uid;
  std::vector<std::string> as_groups;
  std::vector<std::string> as_user_extras;  // "key=value"
  Duration request_timeout{0};
  bool disable_compression = false;
};

// What the process's surroundings say about where to connect.
struct Environment {
  std::map<std::string, std::string> variables;
  std::string service_account_dir = "/var/run/secrets/kubernetes.io/serviceaccount";

  static Environment OfProcess();
  std::string Get(const std::string& name) const;
};

struct Server {
  std::string url;      // With its scheme and any path prefix; no slash at the end.
  std::string ca_pem;   // Empty for the system's roots.
  std::string ca_file;  // Where that came from, if from a file, which may be rotated.
  bool insecure = false;
  std::string tls_name;  // The name to verify, if it is not the URL's host.
  // Empty for none. It is the kubeconfig's, or else what HTTPS_PROXY and NO_PROXY come to.
  std::string proxy_url;
  bool disable_compression = false;
};

enum class Interactive : uint8_t { kNever, kIfAvailable, kAlways };

struct ExecPlugin {
  std::string api_version;
  std::string command;
  std::vector<std::string> args;
  std::vector<std::pair<std::string, std::string>> env;
  std::string install_hint;
  Interactive interactive = Interactive::kIfAvailable;
  std::string cluster_json;  // With provideClusterInfo: `spec.cluster` of its input.
};

struct Identity {
  std::string token;
  std::string token_file;  // It wins over `token` when it can be read.
  std::string username;
  std::string password;
  std::string certificate_pem;
  std::string key_pem;
  // Where those two came from, if from files, which may be rotated.
  std::string certificate_file;
  std::string key_file;
  std::optional<ExecPlugin> exec;
};

struct Impersonation {
  std::string user;
  std::string uid;
  std::vector<std::string> groups;
  std::vector<std::pair<std::string, std::string>> extras;
};

// One cluster and one user: what is left once files, environment and flags are merged.
struct Config {
  std::string context;         // Empty in a pod, or with --server alone.
  std::string ns = "default";  // The context's or the pod's. -n is not applied here.
  bool in_cluster = false;
  Server server;
  Identity identity;
  Impersonation impersonation;
  Duration request_timeout{0};  // For each whole request but a stream; 0 for none.
  // The flags that take another command (ours or kubectl) to the same cluster, as unquoted words:
  // {"--context", "prod"}. They never hold a credential.
  std::vector<std::string> carried_flags;
};

// Reads the kubeconfig as kubectl does. It neither connects nor runs a plugin, but it fails for a
// plugin that the kuberc denies.
Result<Config> LoadConfig(const Overrides& overrides,
                          const Environment& environment = Environment::OfProcess());

}  // namespace truestatus::kube
