#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "model/meta.h"

namespace truestatus::model {

// What a status says of its own progress, by the conventions of operators.
struct OwnWord {
  // Where it says several things, the last of these counts.
  enum class Gist : uint8_t {
    kSilent,
    kDone,
    kUnclear,  // It has a phase that we do not know.
    kBusy,
    kErring,  // Its operator may well try again.
    kFailed,
    kPaused,
    kUnobserved,
  };

  Gist gist = Gist::kSilent;
  Symbol text;  // "Ready is False (SyncError)"
  Symbol message;
};

// A Service that an Ingress or an admission webhook sends requests to.
struct ServiceUse {
  Symbol ns;
  Symbol service;
  Symbol port;     // A name or a number.
  Symbol webhook;  // Its name, if it is one.
};

// An object of any kind that has no struct of its own.
struct CustomResource {
  static constexpr KindInfo kInfo{.custom = true};
  static constexpr Kind kKind{kInfo};  // Stands for every custom kind.

  Meta meta;
  Kind kind;
  bool has_status = false;
  // Empty if there is none, it is no number, or the status is written with the rest of the object.
  std::optional<int64_t> observed_generation;
  Symbol phase;
  std::vector<Condition> conditions;
  Labels fields;  // What its definition reads, by path.
  OwnWord own_word;
  std::vector<ServiceUse> uses;
};

// What discovery, a CRD or an object shows of a kind.
struct KindSighting {
  std::string name;
  std::string api_version;
  std::string plural;  // If empty, it is guessed.
  std::string short_names;
  bool namespaced = true;
  bool status_raises_generation = false;  // It has no status subresource.
};

// The custom kind, which is added with no definition if it is new. Empty for a Secret or a
// ConfigMap, which are never read, and if there are too many. kinds/custom defines it.
std::optional<Kind> AddCustomKind(const KindSighting& sighting);

}  // namespace truestatus::model
