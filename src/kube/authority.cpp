#include "kube/authority.h"

#include <filesystem>

#include "kube/secrets.h"

namespace truestatus::kube {

Authority::Pem Authority::Current(Instant now) {
  const std::scoped_lock lock(mutex_);
  if (now >= read_again_at_) {
    read_again_at_ = now + std::chrono::minutes(1);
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
  Result<std::string> text = ReadSmallFile(file_, "");
  // A file in mid-rotation may be missing or empty, and an empty one would trust the system's
  // roots.
  if (text && CertificateExpiry(*text))
    pem_ = std::make_shared<const std::string>(*std::move(text));
}

}  // namespace truestatus::kube
