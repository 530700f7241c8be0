#include "cli/connection_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <string>

#include "base/text.h"

namespace truestatus::cli {
namespace {

// As in kubectl, a number alone counts seconds.
std::optional<Duration> ParseTimeout(const std::string& value) {
  return ParseDuration(ParseInteger(value) ? value + "s" : value);
}

Result<> IgnoreValue(const std::string& /*value*/) { return {}; }

}  // namespace

void AddConnectionFlags(Command& command, kube::Overrides& to) {
  const size_t first = command.flags.size();
  command.Option("--kubeconfig", "FILE", to.kubeconfig, "The only kubeconfig file to read");
  command.Option("--kuberc", "FILE", to.kuberc, "The kuberc that says which plugins may run");
  // Were the last to win, as in kubectl, the run would pass for one of both.
  const auto set_context = [&to, verb = command.name](const std::string& name) -> Result<> {
    if (!to.context.empty() && to.context != name) {
      return Misuse(
          fmt::format("'{}' takes one context, but got '{}' and '{}'", verb, to.context, name),
          "only check and explain read several", "run it once for each");
    }
    to.context = name;
    return {};
  };
  command.Add("--context", {{}, "NAME", "The kubeconfig context to use", set_context}).lookup =
      Lookup::kContexts;
  command.Option("--cluster", "NAME", to.cluster, "The kubeconfig cluster to use").lookup =
      Lookup::kClusters;
  command.Option("--user", "NAME", to.user, "The kubeconfig user to use").lookup = Lookup::kUsers;
  command.Option("-s,--server", "URL", to.server, "The address of the API server");
  command.Option("--token", "TOKEN", to.token, "A bearer token");
  command.Option("--username", "NAME", to.username, "A user for basic authentication");
  command.Option("--password", "TEXT", to.password, "That user's password");
  command.Option("--certificate-authority", "FILE", to.certificate_authority,
                 "The authority that signed the server's certificate");
  command.Option("--client-certificate", "FILE", to.client_certificate, "A client certificate");
  command.Option("--client-key", "FILE", to.client_key, "That certificate's key");
  command.Switch("--insecure-skip-tls-verify", to.insecure_skip_tls_verify,
                 "Do not verify the server's certificate");
  command.Option("--tls-server-name", "NAME", to.tls_server_name,
                 "The name to expect in the server's certificate");
  command.Option("--as", "USER", to.as, "A user to impersonate");
  command.Option("--as-group", "GROUP", to.as_groups, "A group to impersonate; repeatable");
  command.Option("--as-uid", "UID", to.as_uid, "A UID to impersonate");
  command.Option("--as-user-extra", "KEY=VALUE", to.as_user_extras,
                 "An extra to impersonate; repeatable");
  command
      .Option("--request-timeout", to.request_timeout,
              "Give up on a request after this long; 0 for never")
      .set =
      Parsing(to.request_timeout, ParseTimeout, "a duration such as 30s or 2m, or 0 for none");
  command.Switch("--disable-compression", to.disable_compression, "Do not ask for gzip");
  const char* unused = "Accepted as by kubectl; it has no effect";
  command.Add("--cache-dir", {{}, "DIR", unused, IgnoreValue});
  command.Add("--match-server-version", {{}, "", unused, IgnoreValue});
  for (size_t i = first; i < command.flags.size(); ++i) command.flags[i].group = "Connection";
}

Result<kube::Client> Connect(const kube::Overrides& flags) {
  return kube::LoadConfig(flags).and_then(
      [](kube::Config config) { return kube::Client::Create(std::move(config)); });
}

report::Origin OriginOf(const kube::Config& config) {
  std::vector<std::string> words;
  std::ranges::transform(config.carried_flags, std::back_inserter(words), ShellWord);
  return {ProgramName(), Join(words, " "), config.context, config.server.url};
}

}  // namespace truestatus::cli
