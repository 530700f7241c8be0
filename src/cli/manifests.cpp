#include "cli/manifests.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <filesystem>
#include <fstream>
#include <iostream>
#include <sstream>

#include "base/json.h"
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

Result<> AddNamedObjects(const Json& document, const std::string& path,
                         std::vector<NamedObject>& objects) {
  if (document.is_null()) return {};  // Helm leaves such documents for templates that are off.
  const std::string kind = StringAt(document, {"kind"});
  if (kind.empty()) return UnreadableManifest(path, "a document in it has no 'kind'");
  if (!kind.ends_with("List") || !document.contains("items")) {
    const std::string version = StringAt(document, {"apiVersion"});
    const std::string name = StringAt(document, {"metadata", "name"});
    // It would stand for every object of the type.
    if (const auto known = model::KindOf(kind, version);
        name.empty() && known && (*known)->judged) {
      return UnreadableManifest(path, "a " + kind + " in it has no name");
    }
    objects.push_back(
        {model::KindAndGroup(kind, version), name, StringAt(document, {"metadata", "namespace"})});
    return {};
  }
  for (const Json& item : ArrayAt(document, {"items"})) {
    RETURN_IF_ERROR(AddNamedObjects(item, path, objects));
  }
  return {};
}

Result<> ReadManifest(const std::string& path, std::vector<NamedObject>& objects) {
  std::ifstream file;
  if (path != "-") {
    file.open(path, std::ios::binary);
    if (!file) return UnreadableManifest(path, std::generic_category().message(errno));
  }
  std::ostringstream text;
  text << (path == "-" ? std::cin.rdbuf() : file.rdbuf());
  const Result<std::vector<std::string>> documents = decode::YamlToJson(text.view());
  if (!documents) {
    const Error& error = documents.error();
    return UnreadableManifest(path, error.cause.empty() ? error.what : error.cause);
  }
  for (const std::string& document : *documents) {
    const std::optional<Json> json = ParseJson(document);
    if (!json) return UnreadableManifest(path, "a document in it is nested too deeply");
    RETURN_IF_ERROR(AddNamedObjects(*json, path, objects));
  }
  return {};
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
