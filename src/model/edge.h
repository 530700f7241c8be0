#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "model/meta.h"

namespace truestatus::model {

class Cluster;

// How an object finds those at the other end.
enum class Relation : uint8_t {
  kOwns,          // Their controller reference has its UID.
  kSelects,       // Its `selector` matches them.
  kNames,         // Its named() is that one.
  kNamedBy,       // Their named() is it.
  kNamesake,      // That one has its name.
  kItsNamespace,  // That one is the Namespace which it is in.
  kAll,           // Every one.
  kNeighbours,    // Every one in its namespace, if the edge `applies`.
  kOwnsSelected,  // They own, at any height, the pods that it selects.
  kOwnLookup,     // By the edge's `down` and `up`. A new child may be anywhere in its namespace.
};

// What those at the other end are to it.
enum class Role : uint8_t {
  kChild,   // Its status is derived from theirs, so they are judged with it.
  kPart,    // They are its status, and one unit with it.
  kFact,    // It reads them as they are.
  kHosted,  // They are judged with it, but it does not rest on them.
};

// From one kind to another. What to list, watch, read again and judge again all follows from these.
struct Edge {
  using Lookup = std::function<std::vector<ObjectKey>(const Cluster&, const ObjectKey&)>;

  Relation relation = Relation::kOwns;
  Kind to;
  Role role = Role::kChild;
  bool cached = true;      // Its controller reads them through a watch cache.
  bool fallback = false;   // It counts only if the edges before it lead to no child.
  std::string_view ns;     // Where they are, if not in its own namespace.
  std::string_view label;  // For kNamedBy: the label that holds the name, if one does.
  Lookup down = nullptr;
  Lookup up = nullptr;
  bool (*applies)(const Cluster&, const ObjectKey& from, Kind to) = nullptr;
};

}  // namespace truestatus::model
