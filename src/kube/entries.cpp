#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kube/kubeconfig.h"
#include "kube/secrets.h"
#include "kube/url.h"

namespace truestatus::kube {
namespace {

tl::unexpected<Error> Unusable(const KubeconfigEntry& entry, std::string cause,
                               std::string next_step) {
  return Fail({.code = ErrorCode::kUsage,
               .what = entry.file.empty() ? "cannot use the connection flags"
                                          : "cannot connect with the kubeconfig " + entry.file,
               .cause = std::move(cause),
               .next_step = std::move(next_step)});
}

std::string FlagOr(const std::string& flag, std::string otherwise) {
  return flag.empty() ? std::move(otherwise) : flag;
}

struct Pem {
  std::string text;
  std::string file;  // Empty if it was given as data.
};

// From the flag's file, else the file under `key`, else the base64 under "`key`-data".
Result<Pem> PemFrom(const KubeconfigEntry& entry, const std::string& key, const std::string& flag) {
  Pem pem{.file = FlagOr(flag, entry.Path(key))};
  const std::string data = flag.empty() ? entry.Text(key + "-data") : "";
  if (!pem.file.empty() && !data.empty()) {
    return Unusable(entry, fmt::format("both {0} and {0}-data are given", key), "remove one");
  }
  if (pem.file.empty() && data.empty()) return pem;
  if (pem.file.empty()) {
    pem.text = DecodeBase64(data).value_or("");
  } else {
    Result<std::string> text = ReadSmallFile(pem.file, "the " + key);
    RETURN_IF_ERROR(text);
    pem.text = std::move(*text);
  }
  if (pem.text.find("-----BEGIN ") != std::string::npos) return pem;
  return Unusable(entry,
                  pem.file.empty() ? key + "-data is not PEM in base64"
                                   : fmt::format("the {} {} is not PEM", key, pem.file),
                  "get it again from whoever runs the cluster");
}

Result<> ReadTrust(const KubeconfigEntry& cluster, const Overrides& overrides, Server& server) {
  // Either flag replaces both of the file's settings.
  const bool by_flags =
      overrides.insecure_skip_tls_verify || !overrides.certificate_authority.empty();
  const KubeconfigEntry none;
  const KubeconfigEntry& entry = by_flags ? none : cluster;
  server.insecure =
      overrides.insecure_skip_tls_verify || BoolAt(entry.fields, {"insecure-skip-tls-verify"});
  Result<Pem> authority = PemFrom(entry, "certificate-authority", overrides.certificate_authority);
  RETURN_IF_ERROR(authority);
  server.ca_pem = std::move(authority->text);
  server.ca_file = std::move(authority->file);
  if (server.insecure && !server.ca_pem.empty()) {
    return Unusable(entry, "insecure-skip-tls-verify is given with a certificate authority",
                    "remove one");
  }
  return {};
}

std::vector<std::string> ScalarTexts(const Json& list) {
  std::vector<std::string> texts;
  for (const Json& item : list) texts.push_back(ScalarText(item));
  return texts;
}

std::string ClusterInfo(const KubeconfigEntry& cluster, const Server& server) {
  Json info = {{"server", server.url}};
  if (!server.tls_name.empty()) info["tls-server-name"] = server.tls_name;
  if (server.insecure) info["insecure-skip-tls-verify"] = true;
  if (!server.ca_pem.empty()) info["certificate-authority-data"] = EncodeBase64(server.ca_pem);
  if (!server.proxy_url.empty()) info["proxy-url"] = server.proxy_url;
  if (server.disable_compression) info["disable-compression"] = true;
  for (const Json& extension : ArrayAt(cluster.fields, {"extensions"})) {
    if (StringAt(extension, {"name"}) == "client.authentication.k8s.io/exec") {
      info["config"] = At(extension, {"extension"});
    }
  }
  return DumpJson(info);
}

Result<> ReadPlugin(const KubeconfigEntry& user, ExecPlugin& plugin) {
  const KubeconfigEntry exec{At(user.fields, {"exec"}), user.file};
  plugin = {.api_version = exec.Text("apiVersion"),
            .command = exec.Text("command"),
            .args = ScalarTexts(ArrayAt(exec.fields, {"args"})),
            .install_hint = exec.Text("installHint")};
  if (plugin.command.empty()) return Unusable(user, "the user's exec has no command", "add one");
  if (plugin.command.find('/') != std::string::npos) plugin.command = exec.Path("command");
  if (plugin.api_version != "client.authentication.k8s.io/v1" &&
      plugin.api_version != "client.authentication.k8s.io/v1beta1") {
    return Unusable(user,
                    fmt::format("the user's exec has the apiVersion '{}'", plugin.api_version),
                    "update the plugin, and use client.authentication.k8s.io/v1 or v1beta1");
  }
  for (const Json& variable : ArrayAt(exec.fields, {"env"})) {
    plugin.env.emplace_back(StringAt(variable, {"name"}), ScalarText(At(variable, {"value"})));
  }
  const std::string mode = exec.Text("interactiveMode");
  if (mode == "Never") {
    plugin.interactive = Interactive::kNever;
  } else if (mode == "Always") {
    plugin.interactive = Interactive::kAlways;
  } else if (mode != "IfAvailable" && !(mode.empty() && plugin.api_version.ends_with("beta1"))) {
    return Unusable(user, "the user's exec has no valid interactiveMode",
                    "set it to Never, IfAvailable or Always");
  }
  return {};
}

Result<> ReadClientCertificate(const KubeconfigEntry& user, const Overrides& overrides,
                               Identity& identity) {
  const Result<Pem> certificate = PemFrom(user, "client-certificate", overrides.client_certificate);
  RETURN_IF_ERROR(certificate);
  const Result<Pem> key = PemFrom(user, "client-key", overrides.client_key);
  RETURN_IF_ERROR(key);
  if (certificate->text.empty()) return {};
  if (key->text.empty()) {
    return Unusable(user, "a client certificate is given without its key",
                    "add client-key, or --client-key");
  }
  identity.certificate_pem = certificate->text;
  identity.certificate_file = certificate->file;
  identity.key_pem = key->text;
  identity.key_file = key->file;
  return {};
}

Result<> ReadServer(const KubeconfigEntry& cluster, const KubeconfigEntry& user,
                    const Overrides& overrides, const Environment& environment, Server& server) {
  RETURN_IF_ERROR(ReadTrust(cluster, overrides, server));
  const bool has_tls_settings =
      server.insecure || !server.ca_pem.empty() || !overrides.client_certificate.empty() ||
      !user.Text("client-certificate").empty() || !user.Text("client-certificate-data").empty();
  const std::optional<Url> url = ParseUrl(FlagOr(overrides.server, cluster.Text("server")),
                                          has_tls_settings ? "https" : "http");
  if (!url || (url->scheme != "https" && url->scheme != "http")) {
    return Unusable(cluster, "the server is not an http or https URL",
                    "give it as https://HOST:PORT");
  }
  server.url = url->str();
  // The file's name belongs to the file's server.
  server.tls_name = FlagOr(overrides.tls_server_name,
                           overrides.server.empty() ? cluster.Text("tls-server-name") : "");
  server.proxy_url = FlagOr(cluster.Text("proxy-url"), ProxyFor(*url, environment));
  server.disable_compression =
      overrides.disable_compression || BoolAt(cluster.fields, {"disable-compression"});
  if (server.proxy_url.empty()) return {};
  const std::string scheme = ParseUrl(server.proxy_url, "http").value_or(Url{}).scheme;
  if (scheme == "http" || scheme == "https" || scheme == "socks5" || scheme == "socks5h") return {};
  return Unusable(cluster, "the proxy is not an http, https or socks5 URL",
                  "mend the cluster's proxy-url, or HTTPS_PROXY");
}

Result<> ReadIdentity(const KubeconfigEntry& user, const Overrides& overrides, Identity& identity) {
  identity = {.token = std::string(Trim(FlagOr(overrides.token, user.Text("token")))),
              .token_file = overrides.token.empty() ? user.Path("tokenFile") : "",
              .username = FlagOr(overrides.username, user.Text("username")),
              .password = FlagOr(overrides.password, user.Text("password"))};
  RETURN_IF_ERROR(ReadClientCertificate(user, overrides, identity));
  const bool has_token = !identity.token.empty() || !identity.token_file.empty();
  const bool has_password = !identity.username.empty() || !identity.password.empty();
  if (has_token && has_password) {
    return Unusable(user, "both a token and a username or password are given", "remove one");
  }
  if (has_token || has_password || !identity.certificate_pem.empty()) return {};
  if (!At(user.fields, {"exec"}).is_null()) return ReadPlugin(user, identity.exec.emplace());

  // Of the legacy providers only oidc is left in kubectl, which keeps its token in the kubeconfig.
  const Json& provider = At(user.fields, {"auth-provider"});
  const std::string name = StringAt(provider, {"name"});
  identity.token = StringAt(provider, {"config", "id-token"});
  if (provider.is_null() || (name == "oidc" && !identity.token.empty())) return {};
  return Unusable(user, fmt::format("the user relies on the legacy auth-provider '{}'", name),
                  "move to an exec plugin, such as gke-gcloud-auth-plugin or kubelogin");
}

Result<> ReadImpersonation(const KubeconfigEntry& user, const Overrides& overrides,
                           Impersonation& as) {
  as = {.user = FlagOr(overrides.as, user.Text("as")),
        .uid = FlagOr(overrides.as_uid, user.Text("as-uid")),
        .groups = overrides.as_groups};
  if (as.groups.empty()) as.groups = ScalarTexts(ArrayAt(user.fields, {"as-groups"}));
  for (const std::string& extra : overrides.as_user_extras) {
    const size_t equals = extra.find('=');
    if (equals == std::string::npos) {
      return Unusable({}, "--as-user-extra has no '='", "give it as KEY=VALUE");
    }
    as.extras.emplace_back(extra.substr(0, equals), extra.substr(equals + 1));
  }
  if (const Json& extras = At(user.fields, {"as-user-extra"});
      as.extras.empty() && extras.is_object()) {
    for (const auto& [key, values] : extras.items()) {
      for (const std::string& value : ScalarTexts(values)) as.extras.emplace_back(key, value);
    }
  }
  if (as.user.empty() && !(as.uid.empty() && as.groups.empty() && as.extras.empty())) {
    return Unusable(user, "a group, UID or extra is impersonated without a user", "add --as USER");
  }
  const auto extra_fits = [](const auto& extra) { return FitsInHeader(extra.second); };
  if (!FitsInHeader(as.user + as.uid + Join(as.groups, "")) ||
      !std::ranges::all_of(as.extras, extra_fits)) {
    return Unusable(user, "a name to impersonate holds a control character", "remove it");
  }
  return {};
}

}  // namespace

Result<> ApplyEntries(const KubeconfigEntry& cluster, const KubeconfigEntry& user,
                      const Overrides& overrides, const Environment& environment, Config& config) {
  RETURN_IF_ERROR(ReadServer(cluster, user, overrides, environment, config.server));
  RETURN_IF_ERROR(ReadImpersonation(user, overrides, config.impersonation));
  if (!config.server.url.starts_with("https://")) return {};
  RETURN_IF_ERROR(ReadIdentity(user, overrides, config.identity));
  if (config.identity.exec && BoolAt(user.fields, {"exec", "provideClusterInfo"})) {
    config.identity.exec->cluster_json = ClusterInfo(cluster, config.server);
  }
  return {};
}

}  // namespace truestatus::kube
