#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truestatus {

// Escapes control characters, direction overrides and broken UTF-8, so that text from a cluster
// or a file cannot drive a terminal.
std::string Printable(std::string_view text);

// Quotes a word for a POSIX shell, if it needs that.
std::string ShellWord(std::string_view word);

std::string Lowercase(std::string_view text);
std::string_view Trim(std::string_view text);
std::vector<std::string_view> Split(std::string_view text, char separator);
std::string Join(std::span<const std::string> parts, std::string_view separator);

// "a, b, c and 4 more": at most `most` are named.
std::string NameSome(std::span<const std::string> names, size_t most = 3);

// "1 pod", "2 pods".
std::string Count(int64_t number, std::string_view noun);

// The whole of `text` as a decimal number.
std::optional<int64_t> ParseInteger(std::string_view text);

// The candidate that `word` is most likely a misspelling of, if any is close.
std::optional<std::string> Nearest(std::string_view word, std::span<const std::string> candidates);

}  // namespace truestatus
