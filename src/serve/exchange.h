#pragma once

#include <cstddef>

#include "base/time.h"
#include "serve/http.h"
#include "serve/log.h"
#include "serve/refusals.h"

namespace truestatus::serve {

class Connection;

struct Limits {
  size_t connections = 64;
  size_t head_bytes = 16384;   // The request line and the headers together.
  Duration read_time{5000};    // For a whole request to arrive.
  Duration write_time{30000};  // For a whole reply to be taken.
};

// Answers one client's requests, until it leaves or breaks a limit.
void Converse(Connection& connection, const Routes& routes, const Limits& limits,
              Refusals& refusals, Log& log);

}  // namespace truestatus::serve
