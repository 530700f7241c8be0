#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "live/reader.h"

namespace truestatus::live {

enum class Depth : uint8_t {
  kGlance,   // Children are taken from lists.
  kConfirm,  // Each is read from etcd as well.
};

// Reads those objects again: one by one, or by lists where they are too many.
Result<> ReadAgain(Reader& reader, std::span<const model::ObjectKey> keys, Depth depth);

// Reads the facts behind those units again, with any new children, and their own status last.
// Where that would take too many GETs, it lists the rest.
Result<> TakeNextLook(Reader& reader, std::span<const model::ObjectKey> units, Depth depth);

// As few requests as is sensible, which cover the same objects. It leaves out whatever the
// cluster's coverage says could not be listed.
std::vector<verify::Listing> Consolidate(std::vector<verify::Listing> listings,
                                         const model::Coverage& coverage);

}  // namespace truestatus::live
