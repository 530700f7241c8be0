#include "kube/kubeconfig.h"

#include <fmt/core.h>

#include <filesystem>

#include "base/text.h"
#include "decode/yaml.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

tl::unexpected<Error> Malformed(const std::string& path, std::string cause) {
  return Fail({.code = ErrorCode::kBadInput,
               .what = "cannot read the kubeconfig " + path,
               .cause = std::move(cause),
               .next_step = "mend that file, or name another with --kubeconfig"});
}

std::vector<std::string> KubeconfigPaths(const Environment& environment) {
  const std::string listed = environment.Get("KUBECONFIG");
  if (listed.empty()) return {environment.Get("HOME") + "/.kube/config"};
  std::vector<std::string> paths;
  for (const std::string_view path : Split(listed, ':')) {
    if (!path.empty()) paths.emplace_back(path);
  }
  return paths;
}

// `noun` is "cluster", "user" or "context". An earlier file's entry wins whole.
Result<> MergeEntries(const Json& document, const std::string& noun, const std::string& path,
                      Kubeconfig::Entries& merged) {
  const Json& list = At(document, {noun + "s"});
  if (list.is_null()) return {};
  if (!list.is_array()) return Malformed(path, fmt::format("'{}s' is not a list", noun));
  Kubeconfig::Entries entries;
  for (const Json& item : list) {
    const std::string name = ScalarText(At(item, {"name"}));
    if (!entries.emplace(name, KubeconfigEntry{At(item, {noun}), path}).second) {
      return Malformed(path, fmt::format("it defines the {} '{}' twice", noun, name));
    }
  }
  merged.merge(entries);
  return {};
}

Result<> MergeFile(const std::string& path, std::string_view text, Kubeconfig& merged) {
  const Result<std::vector<std::string>> documents = decode::YamlToJson(text);
  if (!documents) {
    const Error& error = documents.error();
    return Malformed(path, error.reason());
  }
  if (documents->empty()) return {};
  const std::optional<Json> document = ParseJson(documents->front());
  if (document && document->is_null()) return {};
  if (!document || !document->is_object()) return Malformed(path, "it is not a kubeconfig");
  if (const std::string kind = StringAt(*document, {"kind"}); !kind.empty() && kind != "Config") {
    return Malformed(path, fmt::format("its kind is {}, not Config", kind));
  }
  if (merged.current_context.empty()) {
    merged.current_context = ScalarText(At(*document, {"current-context"}));
  }
  RETURN_IF_ERROR(MergeEntries(*document, "cluster", path, merged.clusters));
  RETURN_IF_ERROR(MergeEntries(*document, "user", path, merged.users));
  return MergeEntries(*document, "context", path, merged.contexts);
}

}  // namespace

std::string ScalarText(const Json& value) {
  if (value.is_string()) return value.get<std::string>();
  return value.is_number() || value.is_boolean() ? DumpJson(value) : "";
}

std::string KubeconfigEntry::Text(std::string_view key) const {
  return ScalarText(At(fields, {key}));
}

std::string KubeconfigEntry::Path(std::string_view key) const {
  const std::string path = Text(key);
  if (path.empty()) return "";
  return std::filesystem::path(file).parent_path() / path;
}

Result<Kubeconfig> ReadKubeconfig(const std::string& explicit_path,
                                  const Environment& environment) {
  Kubeconfig merged;
  merged.sought = explicit_path.empty() ? KubeconfigPaths(environment) : std::vector{explicit_path};
  for (const std::string& path : merged.sought) {
    const Result<std::string> text = ReadSmallFile(path, "the kubeconfig");
    if (!text && text.error().code == ErrorCode::kNotFound && explicit_path.empty()) continue;
    RETURN_IF_ERROR(text);
    RETURN_IF_ERROR(MergeFile(path, *text, merged));
    merged.found.push_back(path);
  }
  return merged;
}

}  // namespace truestatus::kube
