#include "kube/credentials.h"

#include <filesystem>

#include "base/text.h"
#include "kube/secrets.h"

namespace truestatus::kube {
namespace {

// Tokens and certificates in files are rotated under us.
constexpr Seconds kRereadFilesAfter{60};

void RereadPem(const std::string& file, std::string& pem) {
  if (file.empty()) return;
  Result<std::string> text = ReadSmallFile(file, "");
  if (text && !text->empty()) pem = std::move(*text);
}

}  // namespace

bool Credential::SameSecretAs(const Credential& other) const {
  return token == other.token && basic == other.basic && certificate_pem == other.certificate_pem;
}

Result<std::shared_ptr<const Credential>> Credentials::Current(Time now,
                                                               const std::stop_token& stop) {
  const std::scoped_lock lock(mutex_);
  if (current_ && now < current_->renew_at.value_or(Time::max())) return current_;
  Result<Credential> fresh =
      identity_.exec ? RunExecPlugin(*identity_.exec, plugin_timeout_, stop) : ReadAgain(now);
  RETURN_IF_ERROR(fresh);
  if (!FitsInHeader(fresh->token)) {
    return Fail({.code = ErrorCode::kUnauthorized,
                 .what = "cannot use the token",
                 .cause = "it holds a line break or another control character",
                 .next_step = "give the token alone, on one line"});
  }
  current_ = std::make_shared<const Credential>(std::move(*fresh));
  return current_;
}

void Credentials::Refused(const std::shared_ptr<const Credential>& credential) {
  const std::scoped_lock lock(mutex_);
  if (current_ == credential) current_.reset();
}

Result<Credential> Credentials::ReadAgain(Time now) {
  if (!identity_.token_file.empty()) {
    const Result<std::string> text = ReadSmallFile(identity_.token_file, "the token file");
    if (text && !Trim(*text).empty()) identity_.token = Trim(*text);
    if (identity_.token.empty()) {
      return Fail({.code = ErrorCode::kUnauthorized,
                   .what = "cannot read the token file " + identity_.token_file,
                   .cause = text ? "it is empty" : text.error().cause,
                   .next_step = "put a token there, or give --token"});
    }
  }
  RereadPem(identity_.certificate_file, identity_.certificate_pem);
  RereadPem(identity_.key_file, identity_.key_pem);
  Credential credential{.token = identity_.token,
                        .certificate_pem = identity_.certificate_pem,
                        .key_pem = identity_.key_pem,
                        .renew_at = now + kRereadFilesAfter};
  if (!identity_.username.empty() || !identity_.password.empty()) {
    credential.basic = EncodeBase64(identity_.username + ":" + identity_.password);
  }
  return credential;
}

Authority::Pem Authority::Current(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (now >= read_again_at_) {
    read_again_at_ = now + kRereadFilesAfter;
    ReadAgain();
  }
  return pem_;
}

bool Authority::Renew(const Pem& failed) {
  const std::scoped_lock lock(mutex_);
  ReadAgain();
  return *pem_ != *failed;
}

void Authority::ReadAgain() {
  // A pipe has no more to give.
  if (std::error_code error; !std::filesystem::is_regular_file(file_, error)) return;
  const Result<std::string> text = ReadSmallFile(file_, "");
  // A file in mid-rotation may be missing or empty, and an empty one would trust the system's
  // roots.
  if (text && CertificateExpiry(*text)) pem_ = std::make_shared<const std::string>(*text);
}

}  // namespace truestatus::kube
