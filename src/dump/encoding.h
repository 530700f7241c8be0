#pragma once

#include "dump/input.h"

namespace truestatus::dump {

// The bytes as UTF-8, less a terminal's colour codes. A byte-order mark chooses UTF-16 or UTF-32,
// and whatever is invalid becomes U+FFFD.
Source AsText(Input& bytes);

}  // namespace truestatus::dump
