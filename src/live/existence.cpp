#include "live/existence.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "kube/read.h"

namespace truestatus::live {

Result<> RequireNamespace(const kube::Client& client, const std::string& ns) {
  if (ns.empty()) return {};
  const kube::Resource namespaces{"v1", "namespaces", false};
  const auto found = kube::GetJson(client, namespaces, "", ns, {.metadata_only = true});
  if (!found || *found) return {};
  std::vector<std::string> names;
  std::ignore = kube::ListJson(
      client, namespaces, {.metadata_only = true}, [&](std::string_view json) -> Result<> {
        names.push_back(StringAt(ParseJson(json).value_or(Json()), {"metadata", "name"}));
        return {};
      });
  return Fail(NoSuch(fmt::format("cannot check namespace '{}'", ns),
                     "it is not found in this cluster", ns, names,
                     "see `kubectl get namespaces`, and check the --context"));
}

Error NoSuch(std::string what, std::string cause, std::string_view name,
             std::span<const std::string> names, std::string advice) {
  const std::optional<std::string> nearest = Nearest(name, names);
  return {ErrorCode::kNotFound, std::move(what), std::move(cause),
          nearest ? fmt::format("did you mean '{}'?", *nearest) : std::move(advice)};
}

}  // namespace truestatus::live
