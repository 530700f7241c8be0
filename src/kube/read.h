#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kube/client.h"
#include "kube/resource.h"
#include "model/object.h"

namespace truestatus::kube {

struct ListOptions {
  std::string ns;  // Empty for all namespaces.
  std::string label_selector;
  std::string field_selector;
  std::string resource_version;        // Empty for the truth; "0" for that server's cache.
  std::string resource_version_match;  // "NotOlderThan"
  int page_size = 500;                 // 0 for one page.
  bool metadata_only = false;          // Items are PartialObjectMetadata, where that is served.
  // Called when a later page cannot be had (the list has expired, a cache is frozen, or the pages
  // have no end) and the list begins again: forget every item so far. Without it, such a list
  // fails.
  std::function<void()> start_over;
};

struct Collection {
  model::Kind kind;
  std::string ns;  // Empty for all namespaces.
  std::string label_selector;
  std::string field_selector;
  bool only_explains = false;  // Statuses are judged without it, if it cannot be read.
  bool keeps_json = false;
  // The server is asked to end a watch after this long, so one that stays silent for longer is
  // dead.
  Seconds watch_length{55};
  std::string name;  // If the field selector picks one name: no other is its to add or remove.

  ListOptions AsList() const { return {ns, label_selector, field_selector}; }
};

using ObjectSink = std::function<void(model::Object object, std::string_view json)>;

// The Accept header that asks for that form of the metadata.
std::string MetadataOnly(std::string_view as);

// The field selector for the object of that name.
std::string NameSelector(std::string_view name);

// For one page: the first, or the one that the token continues with.
Request ListRequest(const Resource& resource, const ListOptions& options,
                    const std::string& continue_token = "");

// Each streams every page, and returns the list's resourceVersion. An item names no kind. A kind
// that the server does not serve is kNotFound.
Result<std::string> ListJson(const Client& client, const Resource& resource,
                             const ListOptions& options,
                             const std::function<Result<>(std::string_view item_json)>& sink);
Result<std::string> List(const Client& client, model::Kind kind, const ListOptions& options,
                         const std::function<void(model::Object)>& sink);
Result<std::string> List(const Client& client, model::Kind kind, const ListOptions& options,
                         const ObjectSink& sink);

Result<std::vector<std::string>> ListNames(const Client& client, const Resource& resource,
                                           ListOptions options = {});

// Each reads etcd, and is empty if there is no such object.
Result<std::optional<std::string>> GetJson(const Client& client, const Resource& resource,
                                           const model::ObjectKey& key, bool metadata_only = false);
Result<std::optional<model::Object>> Get(const Client& client, const model::ObjectKey& key);
Result<> Get(const Client& client, const model::ObjectKey& key, const ObjectSink& sink);

}  // namespace truestatus::kube
