#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "explain/standing.h"
#include "wait/json_path.h"

namespace truestatus::wait {

// One --for.
struct Goal {
  enum Type : uint8_t { kCreate, kDelete, kCondition, kJsonPath };

  Type type = kCreate;
  std::string subject;               // The condition's type, or the path as it was written.
  std::optional<std::string> value;  // A path with none need only be there.
  JsonPathQuery path;

  bool reads_json() const { return type == kCondition || type == kJsonPath; }
  // Only an object that is well can meet it, so a crash loop makes waiting useless.
  bool needs_health() const;
};

Result<Goal> ParseGoal(std::string_view text);

// Whether the object says that it meets the goal, by kubectl's rules. If not, it is waiting.
explain::Standing ByItsWord(const Goal& goal, const Json& object);

// `said` is that, and is now held against the facts. The object must exist.
explain::Standing ByTheFacts(const Goal& goal, explain::Standing said,
                             explain::TreeBuilder& builder, const model::ObjectKey& key);

}  // namespace truestatus::wait
