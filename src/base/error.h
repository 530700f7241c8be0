#pragma once

#include <string>
#include <tl/expected.hpp>
#include <utility>

namespace truestatus {

// Callers branch on the code, never on the text.
enum class ErrorCode {
  kUsage,         // The command line asks for something impossible.
  kBadInput,      // A file or a reply cannot be read.
  kIo,            // A local file or socket failed.
  kUnreachable,   // No answer: DNS, connection, TLS or a timeout.
  kUnauthorized,  // 401, or no credential could be had.
  kForbidden,     // 403.
  kNotFound,      // 404, or a name that the input does not hold.
  kConflict,      // 409.
  kExpired,       // 410.
  kRefused,       // Any other 4xx: validation, or an admission webhook.
  kServer,        // 5xx, or 429 after every retry.
  kCancelled,
};

// No field may hold a credential.
struct Error {
  ErrorCode code = ErrorCode::kBadInput;
  std::string what;       // What could not be done, in the names that the user knows.
  std::string cause;      // Why; may be empty.
  std::string next_step;  // What to do about it; may be empty.

  // For a caller that says what failed in its own words.
  const std::string& reason() const { return cause.empty() ? what : cause; }
  std::string line() const { return cause.empty() ? what : what + ": " + cause; }
};

template <typename T = void>
using Result = tl::expected<T, Error>;

inline tl::unexpected<Error> Fail(Error error) { return tl::unexpected<Error>(std::move(error)); }

// The "error:", "cause:" and "next:" lines, safe to print on a terminal.
std::string Describe(const Error& error);

}  // namespace truestatus

// Passes a failed Result on to the caller.
#define RETURN_IF_ERROR(result)                              \
  do {                                                       \
    if (auto&& checked_result = (result); !checked_result) { \
      return ::truestatus::Fail(checked_result.error());     \
    }                                                        \
  } while (false)
