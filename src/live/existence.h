#pragma once

#include <span>
#include <string>

#include "kube/client.h"

namespace truestatus::live {

// A list in a namespace that does not exist is empty, and no error. This is kNotFound then, with
// the nearest name. It passes if `ns` is empty, or if the server will not say.
Result<> RequireNamespace(const kube::Client& client, const std::string& ns);

// The error for a name that is not among `names`.
Error NoSuch(std::string what, std::string cause, std::string_view name,
             std::span<const std::string> names, std::string advice);

}  // namespace truestatus::live
