#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/time.h"
#include "model/meta.h"

namespace truestatus::verify {

// From best to worst. An object's verdict is the worst of its findings'.
enum class Verdict : uint8_t { kOk, kUnknown, kSettling, kSuspect, kWrong };

std::string_view Name(Verdict verdict);

// Of the JSON type that the field has; null where the field is absent.
using Value = std::variant<std::monostate, bool, int64_t, std::string>;

std::string ToText(const Value& value);

struct Field {
  std::string path;  // "status.readyReplicas", "status.conditions[Ready].status"
  Value reported;
  Value actual;

  bool operator==(const Field&) const = default;
};

struct ObjectRef {
  model::ObjectKey key;
  model::Symbol uid;  // Empty if the object should exist and does not.

  bool operator==(const ObjectRef&) const = default;
};

struct Affected {
  ObjectRef object;
  std::string effect;  // Follows the object's name: "shows 2/3".
};

struct Blame {
  std::string component;  // "kubelet", "daemonset-controller", "kube-apiserver"
  std::string instance;   // The node or the server, where one is known.

  bool operator==(const Blame&) const = default;
};

enum class CauseKind : uint8_t {
  kStaleCache,  // A cache that feeds the controller is frozen, lags, or has a child wrong.
  kLostEvent,   // A cache has a hole at this very object. Any write to it fills the hole.
  kControllerManagerStopped,
  kEtcdRestored,
  kQuota,
  kCreateRefused,  // Admission refuses the pods, for another reason than a quota.
  kStatusWriteRefused,
};

std::string_view Name(CauseKind kind);

// What keeps the blamed component from putting the status right.
struct Cause {
  CauseKind kind = CauseKind::kStaleCache;
  std::string instance;  // The server, or the quota.
  std::string summary;
  std::string remedy;

  bool blocks_nudge() const { return kind != CauseKind::kLostEvent; }
};

struct Finding {
  std::string_view rule;  // The name of one of AllRules.
  Verdict verdict = Verdict::kSuspect;
  std::optional<Time> since;  // The latest moment at which the disagreement can have begun.
  ObjectRef object;
  std::string summary;  // Follows the object's name: "says Ready=False, but it is ready".
  std::vector<Field> fields;
  Blame blame;
  std::vector<std::string> evidence;
  std::vector<Affected> affects;
  std::optional<Cause> cause;
  std::string advice;
  bool forbids_nudge = false;  // Its rule has one, but this kind does not.
  // It is suspect, and waiting as long as a check does would not tell.
  bool outlasts_check = false;
};

}  // namespace truestatus::verify
