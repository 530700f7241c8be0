#include "dump/encoding.h"

#include <iconv.h>

#include <cerrno>
#include <string>

#include "decode/piece.h"

namespace truestatus::dump {
namespace {

// Without a mark, the zero bytes around the first two characters, which are ASCII, give it away.
const char* WideEncodingOf(std::string_view head) {
  if (head.size() < 4) return head == "\xFF\xFE" ? "UTF-16LE" : nullptr;
  std::string zeros;
  for (const char byte : head.substr(0, 4)) zeros.push_back(byte == '\0' ? '0' : 'x');
  if (zeros == "x000" || (zeros == "xx00" && head.starts_with("\xFF\xFE"))) return "UTF-32LE";
  if (zeros == "000x" || (zeros == "00xx" && head.substr(2, 2) == "\xFE\xFF")) return "UTF-32BE";
  if (zeros == "x0x0" || head.starts_with("\xFF\xFE")) return "UTF-16LE";
  if (zeros == "0x0x" || head.starts_with("\xFE\xFF")) return "UTF-16BE";
  return nullptr;
}

}  // namespace

std::optional<Source> FromWideEncoding(Input& input) {
  const char* const encoding = WideEncodingOf(input.Peek(4));
  if (encoding == nullptr) return std::nullopt;
  iconv_t opened = iconv_open("UTF-8", encoding);
  if (reinterpret_cast<intptr_t>(opened) == -1) {
    return [encoding](std::span<char> /*buffer*/) -> Result<size_t> {
      return decode::Malformed(std::string("this system's iconv cannot convert ") + encoding);
    };
  }
  return [&input, encoding, converter = std::shared_ptr<void>(opened, iconv_close)](
             std::span<char> buffer) -> Result<size_t> {
    const std::string_view wide = input.Peek(4);
    // Some tools end any file with a one-byte line break.
    if (wide.empty() || wide == "\n") return input.status().map([] { return size_t{0}; });
    char* from = const_cast<char*>(wide.data());
    size_t from_left = wide.size();
    char* to = buffer.data();
    size_t to_left = buffer.size();
    iconv(converter.get(), &from, &from_left, &to, &to_left);
    input.Take(wide.size() - from_left);
    if (to_left < buffer.size()) return buffer.size() - to_left;
    return decode::Malformed(std::string("the ") + encoding + " text is " +
                             (errno == EINVAL ? "cut off" : "malformed"));
  };
}

}  // namespace truestatus::dump
