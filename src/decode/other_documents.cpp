#include "decode/other_documents.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/text.h"
#include "model/custom.h"

namespace truestatus::decode {
namespace {

// OpenShift 4.8 is Kubernetes 1.21, and they have moved in step since.
std::string VersionUnderOpenShift(const Value& cluster_version) {
  std::string version;
  const Value history = cluster_version.Peek("status").Peek("history");
  if (!history.is_array()) return version;
  history.ForEach([&](const Value& update) {
    if (!version.empty() || update.Peek("state").PeekText() != "Completed") return;
    const std::vector<std::string_view> parts = Split(update.Peek("version").PeekText(), '.');
    const int64_t minor =
        parts.size() > 1 && parts[0] == "4" ? ParseInteger(parts[1]).value_or(0) : 0;
    if (minor >= 3 && minor < 1000) version = fmt::format("v1.{}", minor + 13);
  });
  return version;
}

}  // namespace

bool IsListDocument(const Value& document) {
  if (document.Peek("metadata").Peek("name")) return false;
  if (document.Peek("items").is_array() || document.Peek("kind").PeekText().ends_with("List")) {
    return true;
  }
  // An empty raw list that has no kind.
  return document.size() <= 2 && document.Peek("metadata").Peek("resourceVersion");
}

std::string ServerVersionIn(const Value& document) {
  for (const Value& info : {document.Peek("info"), document.Peek("serverVersion"), document}) {
    const std::string_view version = info.Peek("gitVersion").PeekText();
    if (info.Peek("minor") && version.starts_with("v1.")) return std::string(version);
  }
  const bool open_shift = document.Peek("kind").PeekText() == "ClusterVersion";
  return open_shift ? VersionUnderOpenShift(document) : "";
}

void FindResources(const Value& value, std::vector<Value>& objects) {
  if (value.is_array()) value.ForEach([&](const Value& one) { FindResources(one, objects); });
  if (!value.is_object()) return;
  value.ForEachMember([&](std::string_view key, const Value& member) {
    if (!key.ends_with("resources") || !member.is_array()) return FindResources(member, objects);
    member.ForEach([&](const Value& one) {
      if (one.Peek("metadata").Peek("resourceVersion")) objects.push_back(one);
    });
  });
}

bool IsFragment(const Value& value) {
  const auto has = [&](const char* key) { return value.Peek(key).size() > 0; };
  return !value.Peek("metadata") && !value.Peek("kind") &&
         std::ranges::any_of(std::array{"spec", "status", "subsets", "endpoints", "ports"}, has);
}

bool IsUnnamedResource(const Value& value) {
  const std::string_view kind = value.Peek("kind").PeekText();
  return !value.Peek("metadata").Peek("name") && !kind.empty() && !kind.ends_with("List") &&
         value.Peek("apiVersion").PeekText().find('.') != std::string_view::npos &&
         (value.Peek("status").is_object() || value.Peek("spec").is_object() ||
          value.Peek("metadata").Peek("generation"));
}

void NoteDefinedKind(const Value& spec) {
  const Value names = spec.Peek("names");
  model::KindSighting sighting{
      .name = std::string(names.Peek("kind").PeekText()),
      .plural = std::string(names.Peek("plural").PeekText()),
      .namespaced = spec.Peek("scope").PeekText() != "Cluster",
      .status_raises_generation = !spec.Peek("subresources").Peek("status")};
  if (!spec.Peek("versions").is_array() || sighting.name.empty()) return;
  spec["versions"].ForEach([&](const Value& version) {
    if (version.Peek("subresources").Peek("status")) sighting.status_raises_generation = false;
    if (!sighting.api_version.empty() && !version.Peek("storage").Flag()) return;
    sighting.api_version =
        fmt::format("{}/{}", spec.Peek("group").PeekText(), version.Peek("name").PeekText());
  });
  names.Peek("shortNames").ForEach([&](const Value& name) {
    sighting.short_names.append(name.PeekText()).append(",");
  });
  if (!model::KindOf(sighting.name, sighting.api_version)) model::AddCustomKind(sighting);
}

}  // namespace truestatus::decode
