#pragma once

#include <set>
#include <string>
#include <vector>

#include "live/reader.h"
#include "verify/scope.h"

namespace truestatus::live {

// The namespaces that a scope reaches into. Just "" if that is all of them.
std::set<std::string> NamespacesOf(const verify::Scope& scope);

// The Namespaces that the status of some object in the cluster rests on. A user with rights in one
// may get it, but not list or watch it.
std::vector<model::ObjectKey> NamespacesBehind(const model::Cluster& cluster);

// Lists what the scope needs, and records the coverage. It fails if nothing can be judged, or if a
// namespace or an object that the scope names does not exist.
Result<> TakeFirstLook(Reader& reader, const verify::Scope& scope);

// Warning Events and quotas. They only explain, so a failure is no error and no gap.
void ListBlockers(Reader& reader, const std::string& ns);

}  // namespace truestatus::live
