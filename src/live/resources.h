#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "kube/client.h"
#include "kube/resource.h"

// From names to what the cluster serves under them.
namespace truestatus::live {

// Every resource whose cache a status depends on.
std::vector<kube::Resource> ChainResources();

// The kind of ours that is served there, if any.
std::optional<model::Kind> KindServedAt(const kube::Resource& resource);

// From any of kubectl's spellings. Asks the server about what is not in the status chain.
Result<kube::Resource> FindResource(const kube::Client& client, std::string_view spelling);

// A list in a namespace that does not exist is empty, and no error. This is kNotFound then, with
// the nearest name. It passes if `ns` is empty, or if the server will not say.
Result<> RequireNamespace(const kube::Client& client, const std::string& ns);

// The error for a name that is not among `names`.
Error NoSuch(std::string what, std::string cause, std::string_view name,
             std::span<const std::string> names, std::string advice);

}  // namespace truestatus::live
