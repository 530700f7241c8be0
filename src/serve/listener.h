#pragma once

#include <sys/types.h>

#include "base/error.h"
#include "serve/address.h"
#include "serve/descriptor.h"

namespace truestatus::serve {

// A listening socket that never blocks.
class Listener {
 public:
  Listener() = default;
  Listener(const Listener&) = delete;
  Listener& operator=(const Listener&) = delete;
  ~Listener();

  Result<> Open(const Address& address);
  // Empty if no client waits.
  Descriptor Accept() const;

  int fd() const { return socket_.get(); }
  const Address& address() const { return address_; }

 private:
  Result<> OpenUnix();
  Result<> OpenTcp();

  Address address_;
  Descriptor socket_;
  ino_t inode_ = 0;  // Of the socket file that we made, which is the only one that we remove.
};

}  // namespace truestatus::serve
