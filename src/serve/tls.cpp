#include "serve/tls.h"

#include <fmt/core.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <openssl/x509.h>

#include <system_error>

namespace truestatus::serve {
namespace {

tl::unexpected<Error> CannotLoad(std::string_view what, const std::string& file) {
  const auto code = ERR_get_error();
  ERR_clear_error();
  const char* reason = ERR_reason_error_string(code);
  std::string cause = reason != nullptr ? reason : "";
  if (ERR_SYSTEM_ERROR(code)) cause = std::generic_category().message(ERR_GET_REASON(code));
  return Fail({ErrorCode::kBadInput, fmt::format("cannot use '{}' as {}", file, what),
               std::move(cause), "give PEM files, and the unencrypted key of that certificate"});
}

Result<> UseCertificateFiles(SSL_CTX* context, const TlsOptions& options) {
  // By default OpenSSL would ask for a password on the terminal.
  SSL_CTX_set_default_passwd_cb(context, [](char*, int, int, void*) { return 0; });
  if (SSL_CTX_use_certificate_chain_file(context, options.cert_file.c_str()) != 1) {
    return CannotLoad("the TLS certificate", options.cert_file);
  }
  if (SSL_CTX_use_PrivateKey_file(context, options.key_file.c_str(), SSL_FILETYPE_PEM) != 1 ||
      SSL_CTX_check_private_key(context) != 1) {
    return CannotLoad("the TLS key", options.key_file);
  }
  return {};
}

Result<> UseSelfSigned(SSL_CTX* context) {
  constexpr int64_t kDay = 86400;
  const std::shared_ptr<EVP_PKEY> key(EVP_EC_gen("P-256"), EVP_PKEY_free);
  const std::shared_ptr<X509> owner(X509_new(), X509_free);
  X509* certificate = owner.get();
  const bool made = key && owner && X509_set_version(certificate, X509_VERSION_3) == 1 &&
                    ASN1_INTEGER_set(X509_get_serialNumber(certificate), 1) == 1 &&
                    X509_gmtime_adj(X509_getm_notBefore(certificate), -kDay) != nullptr &&
                    X509_gmtime_adj(X509_getm_notAfter(certificate), 3650 * kDay) != nullptr &&
                    X509_NAME_add_entry_by_NID(
                        X509_get_subject_name(certificate), NID_commonName, MBSTRING_ASC,
                        reinterpret_cast<const unsigned char*>("truestatus"), -1, -1, 0) == 1 &&
                    X509_set_issuer_name(certificate, X509_get_subject_name(certificate)) == 1 &&
                    X509_set_pubkey(certificate, key.get()) == 1 &&
                    X509_sign(certificate, key.get(), EVP_sha256()) > 0 &&
                    SSL_CTX_use_certificate(context, certificate) == 1 &&
                    SSL_CTX_use_PrivateKey(context, key.get()) == 1;
  if (made) return {};
  return Fail({ErrorCode::kIo, "cannot make a self-signed certificate", "OpenSSL refused",
               "give a certificate and its key as files"});
}

std::vector<std::string> NameEntries(const X509_NAME* name, int nid) {
  std::vector<std::string> entries;
  for (int at = X509_NAME_get_index_by_NID(name, nid, -1); at >= 0;
       at = X509_NAME_get_index_by_NID(name, nid, at)) {
    unsigned char* text = nullptr;
    const int size =
        ASN1_STRING_to_UTF8(&text, X509_NAME_ENTRY_get_data(X509_NAME_get_entry(name, at)));
    if (size > 0) entries.emplace_back(text, text + size);
    OPENSSL_free(text);
  }
  return entries;
}

}  // namespace

Result<> Tls::Load() {
  loaded_times_ = FileTimes();
  const std::shared_ptr<SSL_CTX> context(SSL_CTX_new(TLS_server_method()), SSL_CTX_free);
  if (!context) return Fail({ErrorCode::kIo, "cannot set up TLS", "OpenSSL refused", ""});
  SSL_CTX_set_min_proto_version(context.get(), TLS1_2_VERSION);
  // With no resumption, nothing is kept for a client that has gone.
  SSL_CTX_set_session_cache_mode(context.get(), SSL_SESS_CACHE_OFF);
  SSL_CTX_set_num_tickets(context.get(), 0);
  SSL_CTX_set_options(context.get(), SSL_OP_NO_TICKET | SSL_OP_NO_RENEGOTIATION);
  RETURN_IF_ERROR(options_.cert_file.empty() ? UseSelfSigned(context.get())
                                             : UseCertificateFiles(context.get(), options_));
  if (!options_.client_ca_file.empty()) {
    if (SSL_CTX_load_verify_file(context.get(), options_.client_ca_file.c_str()) != 1) {
      return CannotLoad("the client CA", options_.client_ca_file);
    }
    // A certificate that fails does not end the handshake: the caller may have a token too, and
    // otherwise gets a 401 that it can read. VerifiedClient looks at the result.
    SSL_CTX_set_verify(context.get(), SSL_VERIFY_PEER, [](int, X509_STORE_CTX*) { return 1; });
  }
  context_ = context;
  return {};
}

SSL* Tls::NewSession(Log& log) {
  if (FileTimes() != loaded_times_) {
    if (const Result<> loaded = Load(); loaded) {
      log.Info("loaded new TLS files");
    } else {
      log.Warn("keeping the old TLS files", loaded.error());
    }
  }
  return SSL_new(context_.get());
}

std::vector<std::filesystem::file_time_type> Tls::FileTimes() const {
  std::error_code missing;
  return {std::filesystem::last_write_time(options_.cert_file, missing),
          std::filesystem::last_write_time(options_.key_file, missing),
          std::filesystem::last_write_time(options_.client_ca_file, missing)};
}

std::optional<Identity> VerifiedClient(const SSL& session) {
  const X509* certificate = SSL_get0_peer_certificate(&session);
  if (certificate == nullptr || SSL_get_verify_result(&session) != X509_V_OK) return std::nullopt;
  const X509_NAME* subject = X509_get_subject_name(certificate);
  const std::vector<std::string> names = NameEntries(subject, NID_commonName);
  if (names.empty()) return std::nullopt;
  return Identity{names.back(), NameEntries(subject, NID_organizationName)};
}

}  // namespace truestatus::serve
