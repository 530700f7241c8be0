#include "kube/secrets.h"

#include <fmt/core.h>
#include <openssl/evp.h>
#include <openssl/pem.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdio>
#include <ctime>
#include <memory>
#include <system_error>
#include <vector>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::kube {

Result<std::string> ReadSmallFile(const std::string& path, std::string_view role) {
  constexpr size_t kLargest = size_t{64} << 20;
  const auto failure = [&](int number) {
    return Fail({.code = number == ENOENT ? ErrorCode::kNotFound : ErrorCode::kIo,
                 .what = fmt::format("cannot read {} {}", role, path),
                 .cause = std::generic_category().message(number),
                 .next_step = "check the path, and that you may read it"});
  };
  const std::unique_ptr<FILE, int (*)(FILE*)> file(std::fopen(path.c_str(), "rbe"), std::fclose);
  if (!file) return failure(errno);
  std::string text;
  std::array<char, 16384> buffer{};
  while (std::feof(file.get()) == 0) {
    text.append(buffer.data(), std::fread(buffer.data(), 1, buffer.size(), file.get()));
    if (std::ferror(file.get()) != 0) return failure(errno);
    if (text.size() > kLargest) return failure(EFBIG);
  }
  return text;
}

std::string EncodeBase64(std::string_view bytes) {
  const std::vector<unsigned char> in(bytes.begin(), bytes.end());
  std::vector<unsigned char> out((in.size() + 2) / 3 * 4 + 1);
  const int size = EVP_EncodeBlock(out.data(), in.data(), static_cast<int>(in.size()));
  return {out.begin(), out.begin() + size};
}

std::optional<std::string> DecodeBase64(std::string_view text) {
  std::vector<unsigned char> in(text.begin(), text.end());
  std::erase_if(in, [](unsigned char c) { return std::isspace(c) != 0; });
  std::ranges::replace(in, '-', '+');
  std::ranges::replace(in, '_', '/');
  while (!in.empty() && in.back() == '=') in.pop_back();
  if (in.empty()) return "";
  if (in.size() % 4 == 1) return std::nullopt;
  const auto size = static_cast<std::ptrdiff_t>(in.size() * 3 / 4);
  in.resize((in.size() + 3) / 4 * 4, '=');
  std::vector<unsigned char> out(in.size());
  if (EVP_DecodeBlock(out.data(), in.data(), static_cast<int>(in.size())) < 0) return std::nullopt;
  return std::string(out.begin(), out.begin() + size);
}

std::optional<Time> CertificateExpiry(std::string_view pem) {
  if (pem.empty()) return std::nullopt;
  const std::unique_ptr<BIO, decltype(&BIO_free)> bytes(
      BIO_new_mem_buf(pem.data(), static_cast<int>(pem.size())), BIO_free);
  const std::unique_ptr<X509, decltype(&X509_free)> certificate(
      PEM_read_bio_X509(bytes.get(), nullptr, nullptr, nullptr), X509_free);
  std::tm end{};
  if (!certificate || ASN1_TIME_to_tm(X509_get0_notAfter(certificate.get()), &end) != 1) {
    return std::nullopt;
  }
  return Time{Seconds{timegm(&end)}};
}

std::optional<Time> TokenExpiry(std::string_view token) {
  const std::vector<std::string_view> parts = Split(token, '.');
  if (parts.size() != 3) return std::nullopt;
  const std::optional<Json> claims = ParseJson(DecodeBase64(parts[1]).value_or(""));
  const int64_t expiry = claims ? IntegerAt(*claims, {"exp"}) : 0;
  if (expiry <= 0) return std::nullopt;
  return Time{Seconds{expiry}};
}

bool FitsInHeader(std::string_view text) {
  return std::ranges::none_of(text, [](unsigned char c) { return c < ' ' || c == 0x7f; });
}

}  // namespace truestatus::kube
