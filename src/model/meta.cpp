#include "model/meta.h"

#include <tuple>

#include "base/text.h"

namespace truestatus::model {

bool ObjectKey::operator<(const ObjectKey& other) const {
  return std::tuple(ns.view(), kind, name.view()) <
         std::tuple(other.ns.view(), other.kind, other.name.view());
}

std::optional<Kind> Reference::any_kind() const {
  const std::optional<Kind> built_in = known_kind();
  return built_in || !*this ? built_in : KindWithId(KindAndGroup(kind.view(), api_version.view()));
}

std::string ObjectKey::str() const { return Lowercase(kind->id()) + "/" + name.str(); }

std::string_view Name(Truth truth) {
  constexpr std::array<std::string_view, 4> kNames{"", "True", "False", "Unknown"};
  return kNames[static_cast<size_t>(truth)];
}

const Condition& FindCondition(std::span<const Condition> conditions, std::string_view type) {
  static const Condition kAbsent;
  for (const Condition& condition : conditions) {
    if (condition.type == type) return condition;
  }
  return kAbsent;
}

}  // namespace truestatus::model
