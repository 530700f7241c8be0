#include "kube/config.h"

#include <fmt/core.h>
#include <unistd.h>

#include "base/platform.h"
#include "base/text.h"
#include "kube/kubeconfig.h"
#include "kube/secrets.h"
#include "kube/url.h"

namespace truestatus::kube {
namespace {

// The entries that the context and the flags choose. Any may be empty.
struct Choice {
  std::string context_name;
  KubeconfigEntry context;
  KubeconfigEntry cluster;
  KubeconfigEntry user;
};

std::vector<std::string> NamesOf(const Kubeconfig::Entries& entries) {
  std::vector<std::string> names;
  for (const auto& [name, entry] : entries) names.push_back(name);
  return names;
}

Result<KubeconfigEntry> EntryNamed(const Kubeconfig& files, std::string_view noun,
                                   const std::string& name, const Kubeconfig::Entries& entries,
                                   bool required) {
  if (const auto found = entries.find(name); found != entries.end()) return found->second;
  if (!required || name.empty()) return KubeconfigEntry{};
  const std::vector<std::string> names = NamesOf(entries);
  const std::optional<std::string> nearest = Nearest(name, names);
  return Fail(
      {ErrorCode::kUsage, fmt::format("there is no {} '{}' in the kubeconfig", noun, name),
       files.found.empty() ? "no kubeconfig was found at " + Join(files.sought, ", ")
                           : fmt::format("the {}s in {} are: {}", noun, Join(files.found, ", "),
                                         names.empty() ? "none" : NameSome(names, 8)),
       nearest ? fmt::format("did you mean --{} {}?", noun, ShellWord(*nearest))
               : fmt::format("pick one with --{}, or another file with --kubeconfig", noun)});
}

Result<Choice> Choose(const Kubeconfig& files, const Overrides& overrides) {
  const std::string& name = overrides.context.empty() ? files.current_context : overrides.context;
  const auto context = EntryNamed(files, "context", name, files.contexts, true);
  RETURN_IF_ERROR(context);
  const auto cluster = EntryNamed(
      files, "cluster", overrides.cluster.empty() ? context->Text("cluster") : overrides.cluster,
      files.clusters, !overrides.cluster.empty() || overrides.server.empty());
  RETURN_IF_ERROR(cluster);
  const auto user =
      EntryNamed(files, "user", overrides.user.empty() ? context->Text("user") : overrides.user,
                 files.users, !overrides.user.empty());
  RETURN_IF_ERROR(user);
  return Choice{name, *context, *cluster, *user};
}

bool InPod(const Environment& environment) {
  return !environment.Get("KUBERNETES_SERVICE_HOST").empty() &&
         !environment.Get("KUBERNETES_SERVICE_PORT").empty() &&
         access((environment.service_account_dir + "/token").c_str(), F_OK) == 0;
}

// The pod's service account, as the entries that a kubeconfig would have for it.
Choice ServiceAccountChoice(const Environment& environment) {
  const std::string& folder = environment.service_account_dir;
  Choice choice;
  choice.cluster.fields["server"] =
      fmt::format("https://{}:{}", UrlHost(environment.Get("KUBERNETES_SERVICE_HOST")),
                  environment.Get("KUBERNETES_SERVICE_PORT"));
  if (access((folder + "/ca.crt").c_str(), F_OK) == 0) {
    choice.cluster.fields["certificate-authority"] = folder + "/ca.crt";
  }
  choice.user.fields["tokenFile"] = folder + "/token";
  return choice;
}

std::string DefaultNamespace(const KubeconfigEntry& context, const Environment& environment) {
  std::string ns = context.Text("namespace");
  if (ns.empty() && InPod(environment)) {
    ns = environment.Get("POD_NAMESPACE");
    if (ns.empty()) {
      ns = Trim(ReadSmallFile(environment.service_account_dir + "/namespace", "").value_or(""));
    }
  }
  return ns.empty() ? "default" : ns;
}

Error NoServer(const Kubeconfig& files, const Choice& choice) {
  Error error{.code = ErrorCode::kUsage, .what = "there is no cluster to connect to"};
  if (files.found.empty()) {
    error.cause = "no kubeconfig was found at " + Join(files.sought, ", ");
    error.next_step = "set KUBECONFIG, or give --kubeconfig FILE";
  } else if (!choice.context_name.empty()) {
    error.cause = fmt::format("the cluster of context '{}' has no server", choice.context_name);
    error.next_step = "pick another --context, or give --server";
  } else if (files.contexts.empty()) {
    error.cause = "there is no context in " + Join(files.found, ", ");
    error.next_step = "name another file with --kubeconfig";
  } else {
    error.cause = "no current-context is set in " + Join(files.found, ", ");
    error.next_step = "pick one with --context: " + NameSome(NamesOf(files.contexts), 8);
  }
  return error;
}

// --server as it was given, unless that would show a password.
std::string ServerToCarry(const std::string& server) {
  if (server.find('@') == std::string::npos) return server;
  const std::optional<Url> url = ParseUrl(server);
  return url ? url->str() : "";
}

std::vector<std::string> FlagsToCarry(const Overrides& overrides, const std::string& context) {
  std::vector<std::string> words;
  const auto carry = [&](const char* flag, const std::string& value) {
    if (!value.empty()) words.insert(words.end(), {flag, value});
  };
  carry("--kubeconfig", overrides.kubeconfig);
  carry("--kuberc", overrides.kuberc);
  carry("--context", context);
  carry("--cluster", overrides.cluster);
  carry("--user", overrides.user);
  carry("--server", ServerToCarry(overrides.server));
  carry("--tls-server-name", overrides.tls_server_name);
  carry("--certificate-authority", overrides.certificate_authority);
  if (overrides.insecure_skip_tls_verify) words.emplace_back("--insecure-skip-tls-verify");
  carry("--client-certificate", overrides.client_certificate);
  carry("--client-key", overrides.client_key);
  carry("--as", overrides.as);
  carry("--as-uid", overrides.as_uid);
  for (const std::string& group : overrides.as_groups) carry("--as-group", group);
  for (const std::string& extra : overrides.as_user_extras) carry("--as-user-extra", extra);
  return words;
}

}  // namespace

Environment Environment::OfProcess() {
  Environment environment;
  for (char** entry = EnvironmentVariables(); *entry != nullptr; ++entry) {
    const std::string_view text = *entry;
    if (const size_t equals = text.find('='); equals != std::string_view::npos) {
      environment.variables.emplace(text.substr(0, equals), text.substr(equals + 1));
    }
  }
  return environment;
}

std::string Environment::Get(const std::string& name) const {
  const auto found = variables.find(name);
  return found == variables.end() ? "" : found->second;
}

Result<Config> LoadConfig(const Overrides& overrides, const Environment& environment) {
  const Result<Kubeconfig> files = ReadKubeconfig(overrides.kubeconfig, environment);
  RETURN_IF_ERROR(files);
  return LoadConfig(*files, overrides, environment);
}

Result<Config> LoadConfig(const Kubeconfig& files, const Overrides& overrides,
                          const Environment& environment) {
  Result<Choice> choice = Choose(files, overrides);
  RETURN_IF_ERROR(choice);

  Config config{.ns = DefaultNamespace(choice->context, environment),
                .request_timeout = overrides.request_timeout};
  if (overrides.server.empty() && choice->cluster.Text("server").empty()) {
    // Whoever names a context means that cluster, and not the one that the pod runs in.
    if (!InPod(environment) || !overrides.context.empty()) return Fail(NoServer(files, *choice));
    choice = ServiceAccountChoice(environment);
    config.in_cluster = true;
  }
  config.context = choice->context_name;
  config.carried_flags = FlagsToCarry(overrides, config.context);

  RETURN_IF_ERROR(ApplyEntries(choice->cluster, choice->user, overrides, environment, config));
  if (std::optional<ExecPlugin>& plugin = config.identity.exec) {
    Result<std::string> command = PermittedPlugin(plugin->command, overrides.kuberc, environment);
    RETURN_IF_ERROR(command);
    plugin->command = std::move(*command);
  }
  return config;
}

}  // namespace truestatus::kube
