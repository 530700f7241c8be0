#pragma once

#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "live/discovery.h"
#include "live/focus.h"
#include "live/reader.h"
#include "verify/scope.h"

namespace truestatus::live {

// The namespaces that a scope reaches into. Just "" if that is all of them.
std::set<std::string> NamespacesOf(const verify::Scope& scope);

// The Namespaces that the status of some object in the cluster rests on. A user with rights in one
// may get it, but not list or watch it.
std::vector<model::ObjectKey> NamespacesBehind(const model::Cluster& cluster);

// Lists what a scope needs, and records the coverage. Where the scope names objects or has a
// selector, that is only what is in its Focus.
class Lister {
 public:
  Lister(Reader& reader, const verify::Scope& scope, bool whole);

  // It fails if nothing can be judged, or if a namespace or an object that the scope names does
  // not exist.
  Result<> TakeFirstLook();
  // Reads what has come into focus since, such as the node of a new pod.
  Result<> Follow();
  // Lists all after all, if the report doubts anything or a cache has misled us. Returns whether it
  // did.
  Result<bool> WidenFor(const verify::Report& report);
  // Warning Events and quotas. They only explain, so a failure is no error and no gap.
  void ListBlockers(const std::string& ns);

 private:
  struct Attempt {
    verify::Listing listing;
    std::optional<Error> refusal;
  };

  // The parts of it that are in focus, and that it has not given before.
  std::vector<verify::Listing> TakeDue(const verify::Listing& whole);
  Result<> ListFocus();
  Result<> Read(std::span<const verify::Listing> parts);
  // Also the owners and the blockers.
  Result<> CatchUp();
  Result<> ListOwners();
  Result<> RequireSomeList() const;
  Result<> RequireObject(const model::ObjectKey& key);
  Result<> RequireTargets();
  void ReadNamespaces();

  Reader& reader_;
  const verify::Scope& scope_;
  Discovery discovery_;
  Focus focus_;
  std::vector<Attempt> attempts_;  // Each kind and namespace that the scope needs.
  std::vector<verify::Listing> done_;
  std::set<std::string> with_blockers_;  // Namespaces.
};

}  // namespace truestatus::live
