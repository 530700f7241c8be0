#include "kube/read.h"

#include <fmt/core.h>

#include <unordered_set>

#include "base/json.h"
#include "decode/decoder.h"
#include "decode/list_splitter.h"
#include "kube/failure.h"

namespace truestatus::kube {
namespace {

using JsonItemSink = decode::ListSplitter::ItemSink;

std::string InNamespace(const Resource& resource, std::string_view ns) {
  if (!resource.namespaced) return "";
  return ns.empty() ? " in all namespaces" : fmt::format(" in namespace {}", ns);
}

Error Undecodable(const Client& client, const Request& request, const Error& error) {
  return StrangeReply(client.config(), request, error.reason());
}

// In a row. The API allows an empty page, but its server fills each page before it sends it.
constexpr int kMostBarrenPages = 50;
constexpr int kMostPages = 20000;  // Ten million objects.

// How another pass could succeed where one has failed.
enum class SecondChance : uint8_t { kNone, kPaged, kInOnePage };

// One pass over all the pages of a list.
Result<std::string> ListOnce(const Client& client, const Resource& resource,
                             const ListOptions& options, const JsonItemSink& sink,
                             SecondChance& chance) {
  std::string token;
  int barren_pages = 0;  // Empty, or beginning as an earlier one did.
  std::unordered_set<size_t> first_items;
  for (int pages = 1;; ++pages) {
    Request request = ListRequest(resource, options, token);
    request.timeout = client.config().request_timeout;
    bool first = true;
    bool sink_failed = false;
    ++barren_pages;
    decode::ListSplitter splitter([&](std::string_view item) {
      if (std::exchange(first, false) &&
          first_items.insert(std::hash<std::string_view>()(item)).second) {
        barren_pages = 0;
      }
      Result<> taken = sink(item);
      sink_failed = !taken;
      return taken;
    });
    const auto response = client.Exchange(request, [&](std::string_view bytes) -> Result<> {
      Result<> fed = splitter.Feed(bytes);
      if (fed || sink_failed) return fed;
      return Fail(Undecodable(client, request, fed.error()));
    });
    RETURN_IF_ERROR(response);
    if (!response->ok()) {
      if (pages > 1 && response->status == 410) chance = SecondChance::kPaged;
      if (pages > 1 && SaysCacheIsBehind(*response)) chance = SecondChance::kInOnePage;
      return Fail(client.Refusal(request, *response));
    }
    Result<decode::ListMeta> page = splitter.Finish();
    if (!page) return Fail(Undecodable(client, request, page.error()));
    if (page->continue_token.empty()) return std::move(page->resource_version);
    if (page->continue_token == token || barren_pages >= kMostBarrenPages || pages >= kMostPages) {
      chance = SecondChance::kInOnePage;
      return Fail(StrangeReply(client.config(), request, "its pages go on for ever"));
    }
    token = std::move(page->continue_token);
  }
}

Request ObjectRequest(const Resource& resource, const model::ObjectKey& key) {
  return {.path = resource.Path(key.ns.view(), key.name.view()),
          .action = fmt::format("get {}/{}{}", resource.Name(), key.name.view(),
                                InNamespace(resource, key.ns.view()))};
}

}  // namespace

std::string MetadataOnly(std::string_view as) {
  return fmt::format("application/json;as={};g=meta.k8s.io;v=v1,application/json", as);
}

std::string NameSelector(std::string_view name) {
  std::string selector = "metadata.name=";
  for (const char c : name) {
    if (c == '\\' || c == ',' || c == '=') selector += '\\';
    selector += c;
  }
  return selector;
}

Request ListRequest(const Resource& resource, const ListOptions& options,
                    const std::string& continue_token) {
  Request request{.path = resource.Path(options.ns),
                  .action = "list " + resource.Name() + InNamespace(resource, options.ns)};
  const auto add = [&](const char* name, const std::string& value) {
    if (!value.empty()) request.query.emplace_back(name, value);
  };
  add("labelSelector", options.label_selector);
  add("fieldSelector", options.field_selector);
  if (options.page_size > 0) add("limit", std::to_string(options.page_size));
  add("continue", continue_token);
  if (continue_token.empty()) {
    add("resourceVersion", options.resource_version);
    add("resourceVersionMatch", options.resource_version_match);
  }
  if (options.metadata_only || resource.IsMetadataOnly())
    request.accept = MetadataOnly("PartialObjectMetadataList");
  return request;
}

Result<std::string> ListJson(const Client& client, const Resource& resource,
                             const ListOptions& options, const JsonItemSink& sink) {
  ListOptions next = options;
  for (bool again = false;; again = true) {
    SecondChance chance = SecondChance::kNone;
    Result<std::string> version = ListOnce(client, resource, next, sink, chance);
    if (chance == SecondChance::kNone || !options.start_over || next.page_size == 0) return version;
    // A list in one page cannot expire, but costs the server more: it is the last resort.
    if (again || chance == SecondChance::kInOnePage) next.page_size = 0;
    options.start_over();
  }
}

Result<std::string> List(const Client& client, model::Kind kind, const ListOptions& options,
                         const std::function<void(model::Object)>& sink) {
  return List(client, kind, options,
              [&](model::Object object, std::string_view) { sink(std::move(object)); });
}

Result<std::string> List(const Client& client, model::Kind kind, const ListOptions& options,
                         const ObjectSink& sink) {
  const Resource resource = ResourceOf(kind);
  decode::Decoder decoder;
  return ListJson(client, resource, options, [&](std::string_view item) -> Result<> {
    Result<model::Object> object = decoder.Object(item, kind);
    if (!object) return Fail(Undecodable(client, ListRequest(resource, options), object.error()));
    sink(std::move(*object), item);
    return {};
  });
}

Result<std::vector<std::string>> ListNames(const Client& client, const Resource& resource,
                                           ListOptions options) {
  std::vector<std::string> names;
  options.metadata_only = true;
  options.start_over = [&] { names.clear(); };
  RETURN_IF_ERROR(ListJson(client, resource, options, [&](std::string_view item) -> Result<> {
    names.push_back(StringAt(ParseJson(item).value_or(Json()), {"metadata", "name"}));
    return {};
  }));
  return names;
}

Result<std::optional<std::string>> GetJson(const Client& client, const Resource& resource,
                                           const model::ObjectKey& key, bool metadata_only) {
  if (key.name.empty()) return std::nullopt;  // The path would be that of the whole collection.
  Request request = ObjectRequest(resource, key);
  if (metadata_only || resource.IsMetadataOnly())
    request.accept = MetadataOnly("PartialObjectMetadata");
  Result<Response> response = client.Exchange(request);
  RETURN_IF_ERROR(response);
  if (response->ok()) return std::move(response->body);
  if (SaysNoSuchObject(*response)) return std::nullopt;
  return Fail(client.Refusal(request, *response));
}

Result<> Get(const Client& client, const model::ObjectKey& key, const ObjectSink& sink) {
  const Resource resource = ResourceOf(key.kind);
  const auto json = GetJson(client, resource, key);
  RETURN_IF_ERROR(json);
  if (!*json) return {};
  Result<model::Object> object = decode::Decoder().Object(**json, key.kind);
  if (!object) return Fail(Undecodable(client, ObjectRequest(resource, key), object.error()));
  sink(std::move(*object), **json);
  return {};
}

Result<std::optional<model::Object>> Get(const Client& client, const model::ObjectKey& key) {
  std::optional<model::Object> found;
  RETURN_IF_ERROR(Get(client, key, [&](model::Object object, auto) { found = std::move(object); }));
  return found;
}

}  // namespace truestatus::kube
