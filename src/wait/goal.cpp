#include "wait/goal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>

#include "base/json.h"
#include "base/text.h"
#include "explain/tree_builder.h"
#include "kinds/rollout/assess.h"
#include "status/derivations.h"

namespace truestatus::wait {
namespace {

using explain::Standing;
using explain::State;

// A kubelet may add to the status of a pod that has ended.
constexpr Seconds kAfterTheEnd{2};

Standing Met(std::string summary) { return {State::kDone, "met", std::move(summary), "", false}; }
Standing NotMet(std::string summary) {
  return {State::kWaiting, "not-met", std::move(summary), "", false};
}

bool Asks(const Goal& goal, std::string_view condition) {
  return goal.type == Goal::kCondition && Lowercase(goal.subject) == condition &&
         Lowercase(*goal.value) == "true";
}

Standing ByCondition(const Goal& goal, const Json& object) {
  for (const Json& condition : ArrayAt(object, {"status", "conditions"})) {
    const std::string type = StringAt(condition, {"type"});
    if (Lowercase(type) != Lowercase(goal.subject)) continue;
    const int64_t generation = IntegerAt(object, {"metadata", "generation"});
    const Json& own = At(condition, {"observedGeneration"});
    const Json& observed = own.is_null() ? At(object, {"status", "observedGeneration"}) : own;
    if (ParseInteger(Unquoted(DumpJson(observed))).value_or(generation) < generation) {
      return NotMet(fmt::format("{} is of a generation before {}", type, generation));
    }
    const std::string status = StringAt(condition, {"status"});
    const std::string says = fmt::format("{} is {}", type, status);
    return Lowercase(status) == Lowercase(*goal.value) ? Met(says) : NotMet(says);
  }
  return NotMet("it has no condition " + goal.subject);
}

// The value that is there instead is not told: a path can lead to a password in a pod's spec.
Standing ByPath(const Goal& goal, const Json& object) {
  const std::vector<std::string> found = goal.path.Find(object);
  if (found.empty()) return NotMet("it has no " + goal.subject);
  if (!goal.value) return Met("it has " + goal.subject);
  const auto equal = [&](const std::string& one) { return Trim(one) == Trim(*goal.value); };
  if (std::ranges::all_of(found, equal)) return Met(goal.subject + " is " + *goal.value);
  return NotMet(goal.path.root() == "status" ? goal.subject + " is " + NameSome(found)
                                             : goal.subject + " is not " + *goal.value);
}

// Whether the facts bear out a condition that is True. Empty if we do not derive it.
std::optional<bool> BorneOut(const Goal& goal, const Standing& own, const status::Facts& facts,
                             const model::ObjectKey& key) {
  if (Asks(goal, "ready") && (key.kind == model::Pod::kKind || key.kind == model::Node::kKind)) {
    return own.state == State::kDone && !own.final;
  }
  if (!Asks(goal, "available") || key.kind != kinds::Deployment::kKind ||
      !facts.Lists(model::Pod::kKind, key.ns)) {
    return std::nullopt;
  }
  const auto& deployment = *facts.cluster.Find<kinds::Deployment>(key.ns, key.name);
  return own.state == State::kDone ||
         kinds::AsDerived(deployment, facts).status.available >=
             status::Derived<kinds::RecountDeployment>(deployment, facts).least_available;
}

}  // namespace

bool Goal::needs_health() const {
  constexpr std::array<std::string_view, 6> kWell{"ready",    "containersready", "available",
                                                  "complete", "established",     "healthy"};
  return std::ranges::any_of(kWell, [&](std::string_view one) { return Asks(*this, one); });
}

Result<Goal> ParseGoal(std::string_view text) {
  const auto refuse = [&](std::string cause) {
    return Fail({ErrorCode::kUsage, fmt::format("cannot wait for '{}'", text), std::move(cause),
                 "write create, delete, condition=TYPE[=VALUE] or jsonpath={PATH}[=VALUE]"});
  };
  const size_t equals = std::min(text.find('='), text.size());
  const std::string word = Lowercase(text.substr(0, equals));
  if (equals == text.size() && word == "create") return Goal{Goal::kCreate};
  if (equals == text.size() && word == "delete") return Goal{Goal::kDelete};
  if (word != "condition" && word != "jsonpath") return refuse("");
  const std::string_view rest = text.substr(std::min(equals + 1, text.size()));
  const size_t split = FindOutsideBrackets(rest, "=");
  Goal goal{Goal::kCondition, std::string(Unquoted(rest.substr(0, split)))};
  if (split != std::string_view::npos) goal.value = Unquoted(rest.substr(split + 1));
  if (goal.subject.empty() || goal.value == "") return refuse("a part of it is empty");
  if (word == "condition") {
    goal.value = goal.value.value_or("True");
    return goal;
  }
  Result<JsonPathQuery> path = JsonPathQuery::Parse(goal.subject);
  if (!path) return refuse(path.error().cause);
  goal.type = Goal::kJsonPath;
  goal.path = *std::move(path);
  return goal;
}

Standing ByItsWord(const Goal& goal, const Json& object) {
  return goal.type == Goal::kCondition ? ByCondition(goal, object) : ByPath(goal, object);
}

Standing ByTheFacts(const Goal& goal, Standing said, explain::TreeBuilder& builder,
                    const model::ObjectKey& key) {
  Standing own = explain::StandingOf(builder, key);
  if (said.state == State::kDone) {
    const std::optional<bool> borne_out = BorneOut(goal, own, builder.facts(), key);
    said.verified = borne_out.has_value();
    if (borne_out.value_or(true)) return said;
    said = NotMet(said.summary + ", which is false");
  }
  const bool about_status = goal.type == Goal::kCondition || goal.path.root() == "status";
  if (own.final && about_status) {
    if (own.state == State::kDone) own.code = "ended";
    own.state = State::kFailed;
    own.final = goal.needs_health();
    own.patience = kAfterTheEnd;
  } else if (!goal.needs_health() || own.state <= State::kUnknown) {
    return said;
  }
  own.summary = said.summary + ": " + own.summary;
  return own;
}

}  // namespace truestatus::wait
