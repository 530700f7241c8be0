#include "kube/resource.h"

#include <fmt/core.h>

#include <cctype>
#include <map>
#include <mutex>

namespace truestatus::kube {
namespace {

std::string Segment(std::string_view name) {
  // A server or a proxy would take these for steps in the path.
  if (name == ".") return "/%2E";
  if (name == "..") return "/%2E%2E";
  return "/" + PercentEncode(name);
}

struct Served {
  std::mutex mutex;
  std::map<const model::KindInfo*, Resource> resources;
};

Served& ServedKinds() {
  static Served& served = *new Served;
  return served;
}

}  // namespace

std::string Resource::Name() const {
  const size_t slash = api_version.find('/');
  return slash == std::string::npos ? plural : plural + "." + api_version.substr(0, slash);
}

std::string Resource::Path(std::string_view ns, std::string_view name,
                           std::string_view subresource) const {
  const size_t slash = api_version.find('/');
  std::string path = slash == std::string::npos ? "/api" + Segment(api_version)
                                                : "/apis" + Segment(api_version.substr(0, slash)) +
                                                      Segment(api_version.substr(slash + 1));
  if (namespaced && !ns.empty()) path += "/namespaces" + Segment(ns);
  path += Segment(plural);
  if (!name.empty()) path += Segment(name);
  if (!subresource.empty()) path += fmt::format("/{}", subresource);
  return path;
}

void ServeAt(model::Kind kind, Resource resource) {
  const std::scoped_lock lock(ServedKinds().mutex);
  ServedKinds().resources[&*kind] = std::move(resource);
}

Resource ResourceOf(model::Kind kind) {
  const model::KindInfo& info = *kind;
  if (info.custom) {
    auto& [mutex, resources] = ServedKinds();
    const std::scoped_lock lock(mutex);
    if (const auto served = resources.find(&info); served != resources.end()) return served->second;
  }
  return {std::string(info.api_version), std::string(info.plural), info.namespaced};
}

std::string PathOf(const model::ObjectKey& key, std::string_view subresource) {
  return ResourceOf(key.kind).Path(key.ns.view(), key.name.view(), subresource);
}

std::string PercentEncode(std::string_view text) {
  std::string encoded;
  for (const char c : text) {
    const auto byte = static_cast<unsigned char>(c);
    if ((byte < 0x80 && std::isalnum(byte) != 0) || c == '-' || c == '.' || c == '_' || c == '~') {
      encoded += c;
    } else {
      encoded += fmt::format("%{:02X}", byte);
    }
  }
  return encoded;
}

}  // namespace truestatus::kube
