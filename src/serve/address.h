#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "base/error.h"

namespace truestatus::serve {

// Where a server listens: a Unix socket, or else a TCP port.
struct Address {
  std::string path;
  std::string host;   // Empty for every interface.
  uint16_t port = 0;  // 0 for any that is free.

  bool is_unix() const { return !path.empty(); }
  std::string str() const;
};

// "unix:PATH", "HOST:PORT", "[::1]:PORT" or ":PORT".
Result<Address> ParseAddress(std::string_view text);

}  // namespace truestatus::serve
