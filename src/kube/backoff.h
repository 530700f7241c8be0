#pragma once

#include "base/time.h"

namespace truestatus::kube {

// Pauses that double with each setback.
struct Backoff {
  Duration first;
  Duration longest;

  Duration After(int earlier_setbacks) const;
};

// Up to half as long again, at random, so that those who failed together do not return together.
Duration Jittered(Duration pause);

}  // namespace truestatus::kube
