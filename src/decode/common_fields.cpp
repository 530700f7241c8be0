#include <arpa/inet.h>

#include <algorithm>
#include <array>
#include <string>

#include "base/text.h"
#include "decode/fields.h"

namespace truestatus::decode {
namespace {

void ReadAnnotations(const Value& annotations, model::Meta& meta) {
  constexpr auto& kKept = model::annotation::kKept;
  std::array<model::Label, kKept.size()> kept;
  size_t count = 0;
  annotations.ForEachMember([&](std::string_view key, const Value& value) {
    if (count < kept.size() && std::ranges::find(kKept, key) != kKept.end()) {
      kept[count++] = {key, value.Text()};
    } else if (key == model::kTriggerTimeAnnotation) {
      // Anyone may write an annotation, so a bad time here is no fault of the file.
      if (const auto time = ParseTime(value.PeekText())) Touch(meta, *time);
    }
  });
  if (count > 0) meta.annotations = model::Labels(std::span(kept).first(count));
}

void ReadManagedFields(const Value& entries, model::Meta& meta) {
  bool undated = false;
  entries.ForEach([&](const Value& entry) {
    if (entry["manager"].Text() == model::kFieldManager) return;
    const model::Stamp written = entry["time"].When();
    Touch(meta, written);
    if (!entry["fieldsV1"].Peek("f:spec")) return;
    meta.spec_written = std::max(meta.spec_written, written);
    undated |= !written;
  });
  // A write to /scale leaves an entry with no time, and may have been the latest.
  if (undated) meta.spec_written = {};
}

model::Labels ReadFinalizers(const Value& metadata) {
  std::vector<model::Label> finalizers;
  metadata["finalizers"].ForEach([&](const Value& name) {
    model::Label& finalizer = finalizers.emplace_back(name.Text(), "");
    const std::string field = "v:\"" + std::string(finalizer.first) + '"';
    metadata["managedFields"].ForEach([&](const Value& entry) {
      if (entry.Peek("fieldsV1").Peek("f:metadata").Peek("f:finalizers").Peek(field))
        finalizer.second = entry["manager"].Text();
    });
  });
  return model::Labels(std::span(finalizers));
}

model::Stamp DeletionAsked(const Value& metadata, model::Stamp created) {
  const model::Stamp deadline = metadata["deletionTimestamp"].When();
  if (!deadline) return {};
  const int64_t grace = metadata["deletionGracePeriodSeconds"].Whole().value_or(0);
  const model::Stamp asked = deadline.After(Seconds{-std::clamp<int64_t>(grace, 0, UINT32_MAX)});
  return asked ? asked : model::Earliest(created, deadline);
}

}  // namespace

model::Meta ReadMeta(const Value& metadata) {
  model::Meta meta;
  meta.name = model::Symbol(metadata["name"].Text());
  meta.uid = model::Symbol(metadata["uid"].Text());
  meta.resource_version = static_cast<uint64_t>(
      std::max<int64_t>(0, ParseInteger(metadata["resourceVersion"].Text()).value_or(0)));
  meta.ns = metadata["namespace"].Name();
  meta.labels = ReadLabels(metadata["labels"]);
  meta.generation = metadata["generation"].Count();
  meta.touched = meta.created = metadata["creationTimestamp"].When();
  meta.deleted = DeletionAsked(metadata, meta.created);
  if (meta.deleting()) meta.finalizers = ReadFinalizers(metadata);
  ReadAnnotations(metadata["annotations"], meta);
  metadata["ownerReferences"].ForEach([&](const Value& owner) {
    if (owner["controller"].Flag()) meta.owner = ReadReference(owner);
  });
  ReadManagedFields(metadata["managedFields"], meta);
  return meta;
}

model::Labels ReadLabels(const Value& map) {
  std::vector<model::Label> pairs;
  pairs.reserve(map.size());
  map.ForEachMember(
      [&](std::string_view key, const Value& value) { pairs.emplace_back(key, value.Text()); });
  return model::Labels(std::span(pairs));
}

model::Reference ReadReference(const Value& reference) {
  return {reference["apiVersion"].Name(), reference["kind"].Name(), reference["name"].Name(),
          reference["uid"].Name()};
}

model::Requirement ReadRequirement(const Value& requirement) {
  using enum model::Operator;
  return {requirement["key"].Name(),
          Choose(requirement["operator"],
                 {{"In", kIn},
                  {"NotIn", kNotIn},
                  {"Exists", kExists},
                  {"DoesNotExist", kDoesNotExist},
                  {"Gt", kGt},
                  {"Lt", kLt}},
                 kMalformed),
          requirement["values"].Map([](const Value& value) { return value.Name(); })};
}

model::Selector ReadSelector(const Value& selector) {
  if (!selector) return {.absent = true};
  bool plain_map = false;
  selector.ForEachMember([&](std::string_view /*key*/, const Value& value) {
    plain_map |= value && !value.is_object() && !value.is_array();
  });
  if (plain_map) return {.match_labels = ReadLabels(selector)};
  return {ReadLabels(selector["matchLabels"]), selector["matchExpressions"].Map(ReadRequirement)};
}

model::Truth ReadTruth(const Value& status) {
  using enum model::Truth;
  return Choose(
      status,
      {{"True", kTrue}, {"False", kFalse}, {"", kAbsent}, {"true", kTrue}, {"false", kFalse}},
      kUnknown);
}

model::Truth ReadOptionalFlag(const Value& flag) {
  return flag ? model::TruthOf(flag.Flag()) : model::Truth::kAbsent;
}

model::Condition ReadCondition(const Value& condition) {
  return {.type = condition["type"].Name(),
          .status = ReadTruth(condition["status"]),
          .reason = condition["reason"].Name(),
          .message = condition["message"].Message(),
          .since = condition["lastTransitionTime"].When(),
          .updated =
              std::max({condition["lastUpdateTime"].When(), condition["lastHeartbeatTime"].When(),
                        condition["lastProbeTime"].When()})};
}

std::vector<model::Condition> ReadConditions(const Value& conditions, model::Meta& meta) {
  std::vector<model::Condition> all = conditions.Map(ReadCondition);
  for (const model::Condition& one : all) Touch(meta, std::max(one.since, one.updated));
  return all;
}

model::TaintEffect ReadEffect(const Value& effect) {
  using enum model::TaintEffect;
  return Choose(effect,
                {{"NoSchedule", kNoSchedule},
                 {"PreferNoSchedule", kPreferNoSchedule},
                 {"NoExecute", kNoExecute}},
                kAny);
}

model::Symbol ReadProtocol(const Value& protocol) {
  const std::string_view name = protocol.Text();
  return model::Symbol(name.empty() ? "TCP" : name);
}

model::Symbol ReadAddress(const Value& ip) {
  const std::string_view text = ip.Text();
  in6_addr address{};
  std::array<char, INET6_ADDRSTRLEN> canonical{};
  const bool is_v6 = text.find(':') != std::string_view::npos &&
                     inet_pton(AF_INET6, std::string(text).c_str(), &address) == 1 &&
                     inet_ntop(AF_INET6, &address, canonical.data(), canonical.size()) != nullptr;
  return model::Symbol(is_v6 ? canonical.data() : text);
}

}  // namespace truestatus::decode
