#pragma once

#include <string>

#include "model/meta.h"

namespace truestatus::verify {

// A write that changes nothing of note, and makes a controller look again.
struct Nudge {
  model::ObjectKey object;
  std::string why;
  bool by_label = false;  // Or else by an annotation.
};

}  // namespace truestatus::verify
