#pragma once

#include <optional>

#include "kube/client.h"
#include "repair/loop.h"

namespace truestatus::repair {

struct Written {
  std::optional<Error> event_failure;  // The write stands, but it left no Event.
};

// Makes one write, and records it as an Event on the written object. kConflict or kNotFound means
// that the object is no longer as it was judged and nothing was written: judge again. If the answer
// is lost, the object is read to learn whether the write was made.
Result<Written> Write(const kube::Client& client, const Step& step, const verify::Finding& finding);

// Of a write that failed with this.
Fate FateOf(const Error& error);

}  // namespace truestatus::repair
