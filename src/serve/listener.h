#pragma once

#include <sys/types.h>

#include <boost/asio/basic_socket_acceptor.hpp>
#include <boost/asio/generic/stream_protocol.hpp>
#include <boost/asio/io_context.hpp>

#include "base/error.h"
#include "serve/address.h"

// For this layer's source files only: it brings in Boost.
namespace truestatus::serve {

namespace asio = boost::asio;
using Protocol = asio::generic::stream_protocol;  // TCP or a Unix socket.
using Executor = asio::io_context::executor_type;
using Socket = asio::basic_stream_socket<Protocol, Executor>;

// A listening socket, with its file if it has one.
struct Listener {
  Listener(const Executor& executor, Address at) : address(std::move(at)), acceptor(executor) {}
  ~Listener();

  // Also puts the port that was chosen in `address`.
  Result<> Open();

  Address address;
  asio::basic_socket_acceptor<Protocol, Executor> acceptor;

 private:
  // These two throw Asio's errors.
  Result<> OpenUnix();
  void OpenTcp();

  ino_t inode_ = 0;  // Of the socket file that we made, which is the only one that we remove.
};

// Whether both ends are loopback addresses, or it is a Unix socket.
bool OnLoopback(const Socket& socket);

}  // namespace truestatus::serve
