#pragma once

#include <string_view>

#include "base/error.h"
#include "model/labels.h"

namespace truestatus::model {

// What `kubectl -l` takes: "a=b,c!=d,e in (f,g),h notin (i),j,!k,l>1".
Result<Selector> ParseSelector(std::string_view text);

}  // namespace truestatus::model
