#pragma once

#include "model/descriptor.h"

namespace truestatus::kinds {

// Adds a kind, unless there is no more room. One with no edges may be added while other threads
// read. One with edges, or that replaces its kind's, must come before they start.
bool Register(model::Descriptor descriptor);

}  // namespace truestatus::kinds
