#pragma once

#include <array>
#include <cstdint>
#include <initializer_list>
#include <memory>
#include <string_view>
#include <utility>
#include <vector>

#include "decode/value.h"
#include "model/object.h"

// Private to decode/: where each field of the model lies in an API object.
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
model::Symbol ReadProtocol(const Value& protocol);
model::Symbol ReadAddress(const Value& ip);
model::Placement ReadPlacement(const Value& pod_spec);
uint64_t DigestOf(const Value& pod_template);

// Lets pods that are alike share one PodSpec. Each slot remembers the last spec that fell in it.
class SpecCache {
 public:
  std::shared_ptr<const model::PodSpec> Share(model::PodSpec spec);

 private:
  static constexpr size_t kSlots = 4093;
  std::vector<std::shared_ptr<const model::PodSpec>> slots_{kSlots};
};

// Each fills in all but `meta`, which has been read already.
void ReadFields(const Value& object, model::Pod& pod, SpecCache& specs);
void ReadFields(const Value& object, model::Node& node);
void ReadFields(const Value& object, model::ReplicaSet& set);
void ReadFields(const Value& object, model::Deployment& deployment);
void ReadFields(const Value& object, model::DaemonSet& set);
void ReadFields(const Value& object, model::StatefulSet& set);
void ReadFields(const Value& object, model::Job& job);
void ReadFields(const Value& object, model::PodDisruptionBudget& budget);
void ReadFields(const Value& object, model::HorizontalPodAutoscaler& autoscaler);
void ReadFields(const Value& object, model::Service& service);
void ReadFields(const Value& object, model::Endpoints& endpoints);
void ReadFields(const Value& object, model::EndpointSlice& slice);
void ReadFields(const Value& object, model::ControllerRevision& revision);
void ReadFields(const Value& object, model::Lease& lease);
void ReadFields(const Value& object, model::Namespace& ns);
void ReadFields(const Value& object, model::ResourceQuota& quota);
void ReadFields(const Value& object, model::Event& event);

// The kind of an object that does not name it, as the items of a raw list do not. Empty if it
// looks like none of ours.
std::optional<model::Kind> KindByShape(const Value& object);
// A part that every stored object of the kind has, and this one lacks; empty if there is none. A
// pod that is `open_ended` must also have the last field of its status.
std::string_view MissingPart(const Value& object, model::Kind kind, bool open_ended);
// Whether it has the field that its kind mostly ends in. One that is whole may lack it too.
bool ReachesItsEnd(const Value& object, model::Kind kind);

// Fails if a field that `parser` holds has the wrong type, or the object has no name.
Result<model::Object> ReadObject(const Value& object, model::Kind kind, Parser& parser,
                                 SpecCache& specs);

}  // namespace truestatus::decode
