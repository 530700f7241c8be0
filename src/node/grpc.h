#pragma once

#include <string>
#include <string_view>

#include "base/error.h"

namespace truestatus::node {

// One call of the CRI's RuntimeService on a Unix socket. The request and the result are protobuf
// messages. A container or sandbox that has gone is kNotFound.
Result<std::string> CallRuntime(const std::string& socket, std::string_view method,
                                std::string_view request);

// What came back over HTTP/2.
struct GrpcReply {
  std::string status;  // The trailers grpc-status and grpc-message.
  std::string message;
  std::string body;
};

// The one message in a reply, or what is wrong with the reply.
Result<std::string> Unwrap(GrpcReply reply, const std::string& socket);

Error RuntimeError(const std::string& socket, ErrorCode code, std::string cause);

}  // namespace truestatus::node
