#pragma once

#include <openssl/types.h>

#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "base/error.h"
#include "serve/http.h"
#include "serve/log.h"

namespace truestatus::serve {

struct TlsOptions {
  std::string cert_file;  // Empty for a self-signed certificate, made in memory.
  std::string key_file;
  std::string client_ca_file;  // Empty if no client certificate is asked for.
};

// A server's certificates. For one thread.
class Tls {
 public:
  explicit Tls(TlsOptions options) : options_(std::move(options)) {}

  Result<> Load();
  // Loads the files again if they have changed, since certificates are rotated. The caller owns
  // the session, which is null if OpenSSL cannot make one.
  SSL* NewSession(Log& log);

 private:
  std::vector<std::filesystem::file_time_type> FileTimes() const;

  TlsOptions options_;
  std::shared_ptr<SSL_CTX> context_;
  std::vector<std::filesystem::file_time_type> loaded_times_;
};

// Empty unless the client showed a certificate that the client CA vouches for.
std::optional<Identity> VerifiedClient(const SSL& session);

}  // namespace truestatus::serve
