#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/time.h"

// The forms that credentials come in.
namespace truestatus::kube {

// `role` names it in an error: "the token file".
Result<std::string> ReadSmallFile(const std::string& path, std::string_view role);

std::string EncodeBase64(std::string_view bytes);
// White space is skipped, padding is optional, and the URL alphabet is taken too.
std::optional<std::string> DecodeBase64(std::string_view text);

// These only explain a refusal; they verify nothing. Each is empty if it cannot tell.
std::optional<Time> CertificateExpiry(std::string_view pem);
std::optional<Time> TokenExpiry(std::string_view token);

// Whether `text` can be sent as an HTTP header's value without starting another header.
bool FitsInHeader(std::string_view text);

}  // namespace truestatus::kube
