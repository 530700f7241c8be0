#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string_view>
#include <utility>
#include <vector>

#include "decode/value.h"
#include "model/node.h"
#include "model/object.h"

// The fields that several kinds have, for the readers in kinds/.
namespace truestatus::decode {

// The value that `names` pairs with the text of `value`.
template <typename T>
T Choose(const Value& value, std::initializer_list<std::pair<std::string_view, T>> names,
         T otherwise) {
  const std::string_view text = value.Text();
  for (const auto& [name, meaning] : names) {
    if (name == text) return meaning;
  }
  return otherwise;
}

inline void Touch(model::Meta& meta, model::Stamp when) {
  meta.touched = std::max(meta.touched, when);
}

model::Meta ReadMeta(const Value& metadata);
model::Labels ReadLabels(const Value& map);
model::Reference ReadReference(const Value& reference);
model::Requirement ReadRequirement(const Value& requirement);
// Either a LabelSelector or, as Services and ReplicationControllers have it, a plain map.
model::Selector ReadSelector(const Value& selector);
model::Truth ReadTruth(const Value& status);
model::Truth ReadOptionalFlag(const Value& flag);
model::Condition ReadCondition(const Value& condition);
// Their times count towards `meta.touched`.
std::vector<model::Condition> ReadConditions(const Value& conditions, model::Meta& meta);
model::TaintEffect ReadEffect(const Value& effect);
model::Symbol ReadProtocol(const Value& protocol);
model::Symbol ReadAddress(const Value& ip);
uint64_t DigestOf(const Value& pod_template);

// The kind of an object that does not name it, as the items of a raw list do not. Empty if it
// looks like none of ours.
std::optional<model::Kind> KindByShape(const Value& object);
// A part that every stored object of the kind has, and this one lacks; empty if there is none. A
// pod that is `open_ended` must also have the last field of its status.
std::string_view MissingPart(const Value& object, model::Kind kind, bool open_ended);
// Whether it has the field that its kind mostly ends in. One that is whole may lack it too.
bool ReachesItsEnd(const Value& object, model::Kind kind);

// Fails if a field has the wrong type, or there is no name and no `fallback`.
Result<model::Object> ReadObject(const Value& object, model::Kind kind,
                                 std::string_view fallback = "");

}  // namespace truestatus::decode
