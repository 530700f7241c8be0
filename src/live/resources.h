#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "kube/client.h"
#include "kube/resource.h"

namespace truestatus::live {

// Every resource whose cache a status depends on.
std::vector<kube::Resource> ChainResources();

// The kind of ours that is served there, if any.
std::optional<model::Kind> KindServedAt(const kube::Resource& resource);

// From any of kubectl's spellings. Asks the server about what is not in the status chain.
Result<kube::Resource> FindResource(const kube::Client& client, std::string_view spelling);

}  // namespace truestatus::live
