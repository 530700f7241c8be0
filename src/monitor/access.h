#pragma once

#include "serve/http.h"

namespace truestatus::monitor {

// The monitor knows no caller, so whatever can name an object is served only on loopback, which in
// a pod takes the right to port-forward. From elsewhere /readyz gives its status but no reason.
serve::Routes NamesOnlyOnLoopback(serve::Routes routes);

}  // namespace truestatus::monitor
