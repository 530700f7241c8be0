#pragma once

#include "model/kind.h"

namespace truestatus::verify {

// How far up the chain a kind stands. A status rests only on statuses of a lower hop.
constexpr int HopOf(model::Kind kind) {
  switch (kind) {
    case model::Kind::kNode:
      return 0;
    case model::Kind::kPod:
      return 1;
    case model::Kind::kDeployment:
      return 3;
    case model::Kind::kHorizontalPodAutoscaler:
      return 4;
    default:  // All that counts pods.
      return 2;
  }
}

}  // namespace truestatus::verify
