#pragma once

#include <optional>

#include "model/labels.h"

// One selector in place of several. Neither argument may be absent.
namespace truestatus::model {

// Whether `broad` plainly matches all that `narrow` does.
bool Covers(const Selector& broad, const Selector& narrow);

// A selector that covers both, from the labels that both confine to some values. Empty if there is
// no such label.
std::optional<Selector> Unite(const Selector& one, const Selector& other);

}  // namespace truestatus::model
