#include <fmt/core.h>

#include <filesystem>

#include "base/clock.h"
#include "base/text.h"
#include "node/curl_handle.h"
#include "node/runtime.h"

namespace truestatus::node {
namespace {

constexpr size_t kLargestMessage = size_t{16} << 20U;  // The kubelet's limit too.
constexpr size_t kPrefixSize = 5;
constexpr Seconds kCallTimeout{5};
constexpr std::string_view kGrpcNotFound = "5";
constexpr std::string_view kGrpcUnimplemented = "12";

// What came back over HTTP/2.
struct GrpcReply {
  CURLcode code = CURLE_OK;
  int system_error = 0;
  std::string status;  // The trailers grpc-status and grpc-message.
  std::string message;
  std::string body;
};

// A byte that says "not compressed", and the length.
std::string Prefix(size_t length) {
  std::string prefix(1, '\0');
  for (const unsigned shift : {24U, 16U, 8U, 0U}) prefix += static_cast<char>(length >> shift);
  return prefix;
}

size_t TakeBody(char* bytes, size_t /*one*/, size_t size, void* into) {
  std::string& body = static_cast<GrpcReply*>(into)->body;
  if (body.size() + size > kLargestMessage) return 0;
  body.append(bytes, size);
  return size;
}

size_t TakeHeader(char* bytes, size_t /*one*/, size_t size, void* into) {
  constexpr size_t kLongestKept = 300;
  auto& reply = *static_cast<GrpcReply*>(into);
  const std::string_view line(bytes, size);
  const std::string_view value = Trim(line.substr(line.find(':') + 1)).substr(0, kLongestKept);
  if (line.starts_with("grpc-status:")) reply.status = value;
  if (line.starts_with("grpc-message:")) reply.message = value;
  return size;
}

std::string TransportFailure(const std::string& socket, const GrpcReply& reply) {
  namespace fs = std::filesystem;
  const char* const detail = curl_easy_strerror(reply.code);
  if (reply.code == CURLE_OPERATION_TIMEDOUT)
    return "it gave no answer in " + FormatAge(kCallTimeout);
  if (reply.code != CURLE_COULDNT_CONNECT)
    return fmt::format("it does not answer in gRPC ({})", detail);
  std::error_code ignored;
  if (fs::exists(socket, ignored) && !fs::is_socket(socket, ignored)) return "that is not a socket";
  return reply.system_error != 0 ? std::generic_category().message(reply.system_error) : detail;
}

GrpcReply CallOnce(const std::string& socket, std::string_view method, const std::string& body) {
  GrpcReply reply;
  // A handle for each call: libcurl 7.88 cannot reuse a cleartext HTTP/2 connection.
  CurlHandle call(fmt::format("http://localhost/runtime.v1.RuntimeService/{}", method),
                  kCallTimeout);
  call.Set(CURLOPT_UNIX_SOCKET_PATH, socket.c_str());
  call.Set(CURLOPT_HTTP_VERSION, CurlLong{CURL_HTTP_VERSION_2_PRIOR_KNOWLEDGE});
  call.AddHeader("content-type: application/grpc");
  call.AddHeader("te: trailers");
  call.Set(CURLOPT_POSTFIELDS, body.data());
  call.Set(CURLOPT_POSTFIELDSIZE, static_cast<CurlLong>(body.size()));
  call.Set(CURLOPT_WRITEFUNCTION, TakeBody);
  call.Set(CURLOPT_WRITEDATA, &reply);
  call.Set(CURLOPT_HEADERFUNCTION, TakeHeader);
  call.Set(CURLOPT_HEADERDATA, &reply);
  reply.code = curl_easy_perform(call.get());
  reply.system_error = static_cast<int>(call.Get<CurlLong>(CURLINFO_OS_ERRNO));
  return reply;
}

}  // namespace

Error RuntimeError(const std::string& socket, ErrorCode code, std::string cause) {
  return {code, "cannot read the container runtime at " + socket, std::move(cause),
          "check that the runtime is up, that --cri is the kubelet's container runtime endpoint, "
          "and that this user may open it"};
}

Result<std::string> CallRuntime(const std::string& socket, std::string_view method,
                                std::string_view request) {
  // A server that refuses a call by its name may reset the stream before the body is sent, and
  // libcurl then drops the refusal. Every call only reads, so it can be made again.
  constexpr int kMostTries = 20;
  const std::string body = Prefix(request.size()).append(request);
  GrpcReply reply = CallOnce(socket, method, body);
  for (int tries = 1; reply.code == CURLE_HTTP2_STREAM && tries < kMostTries; ++tries) {
    Clock::Real().Sleep(Duration{tries});  // Or the same side wins the race each time.
    reply = CallOnce(socket, method, body);
  }

  using enum ErrorCode;
  const auto fail = [&](ErrorCode code, std::string cause) {
    return Fail(RuntimeError(socket, code, std::move(cause)));
  };
  if (reply.code == CURLE_WRITE_ERROR) {
    return fail(kBadInput, fmt::format("its reply is larger than {} MiB", kLargestMessage >> 20U));
  }
  if (reply.code != CURLE_OK) return fail(kUnreachable, TransportFailure(socket, reply));
  if (reply.status.empty()) return fail(kBadInput, "it does not answer in gRPC");
  if (reply.status == kGrpcUnimplemented) {
    auto refusal = fail(kRefused, fmt::format("it does not serve CRI v1 ({})", reply.message));
    refusal.value().next_step = "use containerd 1.6 or later with its cri plugin enabled, or CRI-O";
    return refusal;
  }
  if (reply.status != "0") {
    return fail(reply.status == kGrpcNotFound ? kNotFound : kServer,
                fmt::format("gRPC status {}: {}", reply.status, reply.message));
  }
  if (!reply.body.starts_with(Prefix(reply.body.size() - kPrefixSize))) {
    return fail(kBadInput, "its reply is not one whole message");
  }
  return std::move(reply.body.erase(0, kPrefixSize));
}

}  // namespace truestatus::node
