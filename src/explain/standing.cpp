#include "explain/standing.h"

#include <array>

#include "explain/tree_builder.h"
#include "model/descriptor.h"
#include "report/words.h"

namespace truestatus::explain {

std::string_view Name(State state) {
  constexpr std::array<std::string_view, 4> kNames{"done", "unknown", "waiting", "failed"};
  return kNames[static_cast<size_t>(state)];
}

Standing StandingOf(TreeBuilder& builder, const model::ObjectKey& key) {
  const model::Meta* meta = builder.cluster().FindMeta(key);
  // A dump is listed by namespace, and may be asked about a name in any.
  const bool listed = builder.facts().Lists(key.kind, key.ns) ||
                      (key.ns.empty() && builder.cluster().Count(key.kind) > 0);
  if (meta == nullptr && listed) {
    return {State::kWaiting, "not-found", "it does not exist"};
  }
  if (meta == nullptr) {
    const std::array gap{builder.cluster().coverage.GapIn(key.kind, key.ns.view())};
    return {.state = State::kUnknown,
            .code = gap[0].reason,
            .summary = report::GapTexts(gap).front(),
            .verified = false};
  }
  const auto& of_kind = model::DescriptorOf(key.kind).standing;
  Standing standing =
      of_kind ? of_kind(builder, key) : Standing{State::kDone, "exists", "it exists"};
  if (!meta->deleting() || standing.final) return standing;
  return {State::kWaiting, "deleting", "it is being deleted"};
}

}  // namespace truestatus::explain
