#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <filesystem>

#include "base/json.h"
#include "base/text.h"
#include "decode/yaml.h"
#include "kube/kubeconfig.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

struct Kuberc {
  std::string path;
  Json preference;  // Null if there is none.
};

tl::unexpected<Error> BadKuberc(const std::string& path, std::string cause) {
  return Fail({ErrorCode::kBadInput, "cannot tell which credential plugins " + path + " allows",
               std::move(cause), "mend that file, or name another with --kuberc"});
}

bool IsPreference(const Json& document) {
  const std::string version = StringAt(document, {"apiVersion"});
  return StringAt(document, {"kind"}) == "Preference" &&
         (version == "kubectl.config.k8s.io/v1beta1" ||
          version == "kubectl.config.k8s.io/v1alpha1");
}

Result<Kuberc> ReadKuberc(const std::string& explicit_path, const Environment& environment) {
  if (Lowercase(environment.Get("KUBECTL_KUBERC")) == "false") return Kuberc{};
  const std::string named = explicit_path.empty() ? environment.Get("KUBERC") : explicit_path;
  if (explicit_path.empty() && named == "off") return Kuberc{};
  const std::string path = named.empty() ? environment.Get("HOME") + "/.kube/kuberc" : named;
  const Result<std::string> text = ReadSmallFile(path, "the kuberc");
  if (!text && named.empty()) return Kuberc{};
  RETURN_IF_ERROR(text);

  const Result<std::vector<std::string>> documents = decode::YamlToJson(*text);
  for (const std::string& json : documents.value_or(std::vector<std::string>())) {
    Json document = ParseJson(json).value_or(Json());
    if (IsPreference(document)) return Kuberc{path, std::move(document)};
  }
  // kubectl goes on without a default file that it cannot use. We do so unless it may hold a
  // policy.
  if (text->find("credentialPlugin") == std::string::npos) return Kuberc{};
  return BadKuberc(path, documents ? "it holds no Preference of kubectl.config.k8s.io/v1beta1"
                                   : documents.error().cause);
}

Result<std::vector<std::string>> AllowlistOf(const Kuberc& kuberc) {
  std::vector<std::string> commands;
  for (const Json& entry : ArrayAt(kuberc.preference, {"credentialPluginAllowlist"})) {
    const std::string name = StringAt(entry, {"name"});  // Its spelling in 1.35.
    const std::string command = StringAt(entry, {"command"});
    if (!name.empty() && !command.empty() && name != command) {
      return BadKuberc(kuberc.path, "an entry's name and command differ");
    }
    const std::string& given = commands.emplace_back(command.empty() ? name : command);
    if (given.empty()) return BadKuberc(kuberc.path, "an entry of the allowlist has no command");
    if (std::filesystem::path(given).lexically_normal().string() != given) {
      return BadKuberc(kuberc.path, fmt::format("'{}' is not a path in its plainest form", given));
    }
  }
  if (commands.empty()) return BadKuberc(kuberc.path, "credentialPluginAllowlist is empty");
  return commands;
}

// The program that a command names, with no link followed. Empty if there is none.
std::string LookUpProgram(const std::string& command, const Environment& environment) {
  namespace fs = std::filesystem;
  std::error_code error;
  if (command.find('/') != std::string::npos) {
    return fs::absolute(command, error).lexically_normal();
  }
  const std::string folders = environment.Get("PATH");
  for (const std::string_view folder : Split(folders, ':')) {
    const fs::path program = (fs::path(folder) / command).lexically_normal();
    if (!fs::is_regular_file(program, error) || access(program.c_str(), X_OK) != 0) continue;
    // As in Go, one that is found by way of the working directory does not count.
    return program.is_absolute() ? program : "";
  }
  return "";
}

}  // namespace

Result<std::string> PermittedPlugin(const std::string& command, const std::string& explicit_path,
                                    const Environment& environment) {
  const Result<Kuberc> kuberc = ReadKuberc(explicit_path, environment);
  RETURN_IF_ERROR(kuberc);
  const auto denied = [&](const std::string& why) {
    return Fail({ErrorCode::kUnauthorized,
                 fmt::format("may not run the credential plugin '{}'", command),
                 fmt::format("{} in the kuberc {}", why, kuberc->path),
                 "if you trust it, allow it in that file; or pick another --context"});
  };
  const Json& given = At(kuberc->preference, {"credentialPluginPolicy"});
  const std::string policy = given.is_structured() ? DumpJson(given) : ScalarText(given);
  if (policy == "DenyAll") return denied("credentialPluginPolicy is DenyAll");
  if (policy.empty() || policy == "AllowAll") {
    if (At(kuberc->preference, {"credentialPluginAllowlist"}).is_null()) return command;
    return BadKuberc(kuberc->path, "it has an allowlist, but its policy is not Allowlist");
  }
  if (policy != "Allowlist") {
    return BadKuberc(kuberc->path, "credentialPluginPolicy is not AllowAll, DenyAll or Allowlist");
  }

  const Result<std::vector<std::string>> allowed = AllowlistOf(*kuberc);
  RETURN_IF_ERROR(allowed);
  std::string program = LookUpProgram(command, environment);
  if (program.empty()) {
    return denied("it is not on PATH, so it matches nothing on credentialPluginAllowlist");
  }
  const auto names_it = [&](const std::string& entry) {
    const bool relative = entry.find('/') != std::string::npos && !entry.starts_with('/');
    return !relative && LookUpProgram(entry, environment) == program;
  };
  if (std::ranges::any_of(*allowed, names_it)) return program;
  return denied(program + " is not on credentialPluginAllowlist");
}

}  // namespace truestatus::kube
