#pragma once

#include <string>
#include <vector>

#include "kinds/deployment/deployment.h"
#include "kube/client.h"
#include "model/object.h"

// From what the user named to workloads. Where kubectl would fail too, the error's `what` is
// kubectl's, word for word, and a hint of ours is in its `next_step`.
namespace truestatus::rollout {

struct Target {
  std::string type;  // Any of kubectl's spellings.
  std::string ns;
  std::string name;  // Empty for all that the selector picks.
};

// The objects of one Target.
struct Found {
  model::Kind kind = kinds::Deployment::kKind;
  std::string no_rollout;  // If the kind has none, kubectl's error for each object.
  std::vector<std::string> names;
};

// A target that has a name is left out too, if the selector does not pick it.
Result<Found> FindObjects(const kube::Client& client, const Target& target,
                          const std::string& selector);

Result<model::Object> ReadWorkload(const kube::Client& client, const model::ObjectKey& key);

// The API server's own refusal, which kubectl prints without "error: ".
bool IsFromServer(const Error& error);

}  // namespace truestatus::rollout
