#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "model/kind.h"
#include "model/labels.h"
#include "model/stamp.h"
#include "model/symbol.h"

namespace truestatus::model {

// The only annotations that are kept.
namespace annotation {
inline constexpr std::string_view kRevision = "deployment.kubernetes.io/revision";
inline constexpr std::string_view kDesiredReplicas = "deployment.kubernetes.io/desired-replicas";
inline constexpr std::string_view kTemplateGeneration = "deprecated.daemonset.template.generation";
inline constexpr std::string_view kConfigSource = "kubernetes.io/config.source";
inline constexpr std::string_view kConfigMirror = "kubernetes.io/config.mirror";
inline constexpr std::string_view kOverCapacity = "endpoints.kubernetes.io/over-capacity";
inline constexpr std::string_view kStorageClass = "volume.beta.kubernetes.io/storage-class";
inline constexpr std::string_view kBindCompleted = "pv.kubernetes.io/bind-completed";
inline constexpr std::string_view kIgnore = "truestatus/ignore";
inline constexpr std::array kKept{kRevision,     kDesiredReplicas, kTemplateGeneration,
                                  kConfigSource, kConfigMirror,    kOverCapacity,
                                  kStorageClass, kBindCompleted,   kIgnore};
}  // namespace annotation

// By which OpenShift limits the nodes of a namespace. The first that is present counts.
inline constexpr std::array<std::string_view, 2> kNodeSelectorAnnotations{
    "scheduler.alpha.kubernetes.io/node-selector", "openshift.io/node-selector"};
inline constexpr std::string_view kOpenShiftUidRange = "openshift.io/sa.scc.uid-range";
// Only its time is kept, in Meta::touched.
inline constexpr std::string_view kTriggerTimeAnnotation =
    "endpoints.kubernetes.io/last-change-trigger-time";

// The field manager of our own writes. They are no sign that an object has changed.
inline constexpr std::string_view kFieldManager = "truestatus";

// An owner reference with `controller: true`, or the target of an autoscaler.
struct Reference {
  Symbol api_version;
  Symbol kind;
  Symbol name;
  Symbol uid;

  explicit operator bool() const { return !name.empty(); }
  std::optional<Kind> known_kind() const { return KindOf(kind.view(), api_version.view()); }
  std::optional<Kind> any_kind() const;  // A custom one too, if it has been added.
  bool operator==(const Reference&) const = default;
};

struct Meta {
  uint64_t resource_version = 0;  // 0 if it is absent or not a number.
  Symbol ns;
  Symbol name;
  Symbol uid;
  Labels labels;
  Labels annotations;  // Those in annotation::kKept.
  Labels finalizers;   // Only while it is being deleted. Each with its field manager, if known.
  Reference owner;
  int32_t generation = 0;
  Stamp created;
  // deletionTimestamp less deletionGracePeriodSeconds: when the deletion was asked for.
  Stamp deleted;
  // The newest managedFields time of an entry that holds any of `spec`; unset if one has no time.
  Stamp spec_written;
  // The newest past event that the object records, so that it was written no earlier: creation,
  // managedFields, conditions, heartbeats, container states, renewals, an endpoint trigger time.
  // Never a deletionTimestamp.
  Stamp touched;

  bool deleting() const { return static_cast<bool>(deleted); }
};

// The one object that another names in a field, as a pod does its node.
struct Named {
  Symbol ns;
  std::string_view name;
  std::optional<Kind> kind;  // Where the field can name several kinds.

  bool operator==(const Named&) const = default;
};

struct ObjectKey {
  Kind kind;
  Symbol ns;
  Symbol name;

  bool operator==(const ObjectKey&) const = default;
  bool operator<(const ObjectKey& other) const;  // By namespace, kind and name.
  std::string str() const;                       // As kubectl takes it: "deployment/web".
};

template <typename T>
ObjectKey KeyOf(const T& object) {
  if constexpr (T::kKind->custom) return {object.kind, object.meta.ns, object.meta.name};
  return {T::kKind, object.meta.ns, object.meta.name};
}

enum class Truth : uint8_t { kAbsent, kTrue, kFalse, kUnknown };

constexpr Truth TruthOf(bool holds) { return holds ? Truth::kTrue : Truth::kFalse; }
std::string_view Name(Truth truth);  // As the API spells it; empty for kAbsent.

struct Condition {
  Symbol type;
  Truth status = Truth::kAbsent;
  Symbol reason;
  Symbol message;
  Stamp since;    // lastTransitionTime
  Stamp updated;  // lastUpdateTime, lastHeartbeatTime or lastProbeTime

  bool holds() const { return status == Truth::kTrue; }
};

// The condition of that type, or one whose status is kAbsent.
const Condition& FindCondition(std::span<const Condition> conditions, std::string_view type);

}  // namespace truestatus::model

template <>
struct std::hash<truestatus::model::ObjectKey> {
  size_t operator()(const truestatus::model::ObjectKey& key) const noexcept {
    return (size_t{key.name.id()} * 1000003 + key.ns.id()) * 31 + key.kind->name.size();
  }
};
