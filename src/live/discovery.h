#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "base/json.h"
#include "kube/client.h"
#include "kube/resource.h"
#include "model/meta.h"

namespace truestatus::live {

// What a cluster serves. It asks only about the groups that it needs, and about each once.
class Discovery {
 public:
  struct Entry {
    kube::Resource resource;
    std::string kind;
    std::vector<std::string> spellings;  // Besides the plural.
    bool watchable = false;
    bool has_status = false;  // As a subresource.
  };

  explicit Discovery(kube::Client client) : client_(std::move(client)) {}

  // By any of kubectl's spellings. kNotFound names the nearest.
  Result<Entry> Find(std::string_view spelling);

  // These add the kind to the registry if it is new, and note where it is served. They fail with
  // kNotFound if it is not.
  Result<model::Kind> KindSpelled(std::string_view spelling);
  Result<model::Kind> KindNamed(std::string_view name, std::string_view api_version);

  // Of `kinds`, the built-in ones, and the custom ones that are served or whose group is broken.
  std::vector<model::Kind> Served(std::vector<model::Kind> kinds);

 private:
  const Result<Json>& Fetch(const std::string& path);
  // Where to look, given what follows the first dot of a spelling: nothing, "apps" or "v1.apps".
  Result<std::vector<std::string>> Versions(std::string_view qualifier);
  Result<std::vector<Entry>> EntriesOf(const std::string& api_version);

  kube::Client client_;
  std::map<std::string, Result<Json>> documents_;
};

}  // namespace truestatus::live
