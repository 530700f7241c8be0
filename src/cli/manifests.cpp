#include "cli/manifests.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/json.h"
#include "base/text.h"
#include "cli/command.h"
#include "decode/yaml.h"
#include "model/kind.h"

namespace truestatus::cli {
namespace {

namespace fs = std::filesystem;

tl::unexpected<Error> UnreadableManifest(const std::string& path, std::string cause) {
  return Fail({ErrorCode::kBadInput,
               fmt::format("cannot read the manifest {}", path == "-" ? "on standard input" : path),
               std::move(cause), "give -f what you would give 'kubectl apply -f'"});
}

std::optional<model::KindSighting> KindDefinedBy(const Json& crd) {
  for (const Json& version : ArrayAt(crd, {"spec", "versions"})) {
    if (!BoolAt(version, {"served"})) continue;
    return model::KindSighting{
        .name = StringAt(crd, {"spec", "names", "kind"}),
        .api_version = StringAt(crd, {"spec", "group"}) + "/" + StringAt(version, {"name"}),
        .plural = StringAt(crd, {"spec", "names", "plural"}),
        .namespaced = StringAt(crd, {"spec", "scope"}) != "Cluster",
        .status_raises_generation = At(version, {"subresources", "status"}).is_null()};
  }
  return std::nullopt;
}

// It fails with only a cause.
Result<> AddNamedObjects(const Json& document, const std::string& where,
                         std::vector<NamedObject>& objects) {
  if (document.is_null()) return {};  // Helm leaves such documents for templates that are off.
  const std::string kind = StringAt(document, {"kind"});
  if (kind.empty()) return decode::Malformed("a document in it has no 'kind'");
  if (kind.ends_with("List") && document.contains("items")) {
    for (const Json& item : ArrayAt(document, {"items"}))
      RETURN_IF_ERROR(AddNamedObjects(item, where, objects));
    return {};
  }
  const std::string version = StringAt(document, {"apiVersion"});
  const std::string name = StringAt(document, {"metadata", "name"});
  // It would stand for every object of the type.
  if (const auto known = model::KindOf(kind, version); name.empty() && known && (*known)->judged) {
    return decode::Malformed("a " + kind + " in it has no name");
  }
  std::vector<model::Label> labels;
  for (const auto& label : At(document, {"metadata", "labels"}).items()) {
    if (label.value().is_string() && At(document, {"metadata", "labels"}).is_object()) {
      labels.emplace_back(label.key(), label.value().get_ref<const std::string&>());
    }
  }
  objects.push_back({model::KindAndGroup(kind, version), name,
                     StringAt(document, {"metadata", "namespace"}), where, version,
                     model::Labels(std::span(labels)),
                     kind == "CustomResourceDefinition" ? KindDefinedBy(document) : std::nullopt});
  return {};
}

Result<> AddManifest(std::string_view text, const std::string& path,
                     std::vector<NamedObject>& objects) {
  const auto take = [&](const decode::Piece& piece) -> Result<> {
    const std::optional<Json> json = ParseJson(piece.json);
    if (!json) return decode::MalformedAt(piece.line, "a document in it is nested too deeply");
    const std::string where =
        fmt::format("line {} of {}", piece.line, path == "-" ? "standard input" : path);
    const Result<> added = AddNamedObjects(*json, where, objects);
    return added ? added : decode::MalformedAt(piece.line, added.error().cause);
  };
  // JSON is nearly YAML, but libyaml rejects its surrogate pairs and its longest keys.
  decode::Anchors anchors;
  const Result<> read = ParseJson(text)
                            ? take({.json = text})
                            : decode::TranscodeYaml(text, 1, decode::Lists::kWhole, anchors, take);
  if (read) return {};
  return UnreadableManifest(path, read.error().reason());
}

Result<> ReadManifest(const std::string& path, std::vector<NamedObject>& objects) {
  std::ifstream file;
  if (path != "-") {
    file.open(path, std::ios::binary);
    if (!file) return UnreadableManifest(path, std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << (path == "-" ? std::cin.rdbuf() : file.rdbuf());
  return AddManifest(text.view(), path, objects);
}

}  // namespace

Result<std::vector<std::string>> ManifestsIn(const std::string& folder, bool recursive) {
  std::vector<std::string> files;
  std::error_code error;
  for (fs::recursive_directory_iterator entry(folder, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!recursive) entry.disable_recursion_pending();
    const fs::path extension = entry->path().extension();
    std::error_code dangling;
    if ((extension == ".json" || extension == ".yaml" || extension == ".yml") &&
        entry->is_regular_file(dangling)) {
      files.push_back(entry->path());
    }
  }
  if (error) return UnreadableManifest(folder, error.message());
  std::ranges::sort(files);
  return files;
}

Result<std::vector<NamedObject>> ReadManifests(std::span<const std::string> paths, bool recursive) {
  std::vector<NamedObject> objects;
  for (const std::string& path : paths) {
    if (path.find("://") != std::string::npos) {
      return Misuse("-f takes no URL", "", "fetch the manifest, and pipe it into '-f -'");
    }
    std::error_code missing;
    const auto files = path != "-" && fs::is_directory(path, missing) ? ManifestsIn(path, recursive)
                                                                      : std::vector{path};
    RETURN_IF_ERROR(files);
    for (const std::string& file : *files) RETURN_IF_ERROR(ReadManifest(file, objects));
  }
  return objects;
}

Result<std::vector<NamedObject>> ReadKustomization(const std::string& folder) {
  const std::string command = fmt::format(
      "if command -v kubectl >/dev/null; then kubectl kustomize -- {0}; else kustomize build -- "
      "{0}; fi",
      ShellWord(folder));
  FILE* const pipe = popen(command.c_str(), "re");  // NOLINT(cert-env33-c): the folder is quoted.
  std::string text;
  std::array<char, BUFSIZ> buffer{};
  while (pipe != nullptr && std::feof(pipe) == 0 && std::ferror(pipe) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), pipe));
  }
  if (pipe == nullptr || pclose(pipe) != 0) {
    return Fail({ErrorCode::kBadInput, "cannot build the kustomization " + folder, "",
                 "-k needs kubectl or kustomize on the PATH, and a folder that it can build"});
  }
  std::vector<NamedObject> objects;
  RETURN_IF_ERROR(AddManifest(text, "what kustomize makes of " + folder, objects));
  return objects;
}

bool MayHaveStatus(const NamedObject& object) {
  constexpr std::array<std::string_view, 23> kWithoutStatus{
      "ConfigMap",
      "Secret",
      "ServiceAccount",
      "LimitRange",
      "PodTemplate",
      "Event",
      "Event.events.k8s.io",
      "Lease.coordination.k8s.io",
      "ControllerRevision.apps",
      "Role.rbac.authorization.k8s.io",
      "RoleBinding.rbac.authorization.k8s.io",
      "ClusterRole.rbac.authorization.k8s.io",
      "ClusterRoleBinding.rbac.authorization.k8s.io",
      "NetworkPolicy.networking.k8s.io",
      "IngressClass.networking.k8s.io",
      "PriorityClass.scheduling.k8s.io",
      "RuntimeClass.node.k8s.io",
      "StorageClass.storage.k8s.io",
      "CSIDriver.storage.k8s.io",
      "DeviceClass.resource.k8s.io",
      "MutatingWebhookConfiguration.admissionregistration.k8s.io",
      "ValidatingWebhookConfiguration.admissionregistration.k8s.io",
      "ValidatingAdmissionPolicyBinding.admissionregistration.k8s.io"};
  return std::ranges::count(kWithoutStatus, object.type) == 0;
}

}  // namespace truestatus::cli
