#include "kube/backoff.h"

#include <algorithm>
#include <random>

namespace truestatus::kube {

Duration Backoff::After(int earlier_setbacks) const {
  Duration pause = first;
  for (; earlier_setbacks > 0 && pause < longest; --earlier_setbacks) pause *= 2;
  return std::min(pause, longest);
}

Duration Jittered(Duration pause) {
  std::random_device random;
  return pause + Duration(std::uniform_int_distribution<int64_t>(0, pause.count() / 2)(random));
}

}  // namespace truestatus::kube
