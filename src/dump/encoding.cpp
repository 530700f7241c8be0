#include <iconv.h>
#include <simdjson.h>

#include <algorithm>
#include <cerrno>

#include "decode/piece.h"
#include "dump/input.h"
#include "dump/lines.h"

namespace truestatus::dump {
namespace {

using namespace std::string_view_literals;

class TextSource {
 public:
  explicit TextSource(Input& bytes) : bytes_(bytes) {
    const std::string_view mark = bytes.Peek(4);
    if (StartsWithAny(mark, {"\xFF\xFE", "\xFE\xFF"})) unit_ = 2;
    if (StartsWithAny(mark, {"\xFF\xFE\0\0"sv, "\0\0\xFE\xFF"sv})) unit_ = 4;
    iconv_t opened = iconv_open("UTF-8", unit_ == 1 ? "UTF-8" : unit_ == 2 ? "UTF-16" : "UTF-32");
    if (reinterpret_cast<intptr_t>(opened) != -1) converter_.reset(opened, iconv_close);
  }

  Result<size_t> operator()(std::span<char> buffer) {
    if (!converter_) return decode::Malformed("this system's iconv cannot convert its encoding");
    size_t size = 0;
    while (size == 0 && !bytes_.Peek().empty()) size = Uncolour(buffer.first(Convert(buffer)));
    if (size == 0) RETURN_IF_ERROR(bytes_.status());
    return size;
  }

 private:
  enum class Place : uint8_t { kText, kAfterEscape, kInCode };

  size_t Convert(std::span<char> buffer) {
    constexpr std::string_view kReplacement = "\uFFFD";
    std::string_view bytes = bytes_.Peek(4).substr(0, buffer.size());
    if (unit_ == 1 && simdjson::validate_utf8(bytes)) {  // iconv would double the time for JSON.
      bytes_.Take(bytes.size());
      return bytes.copy(buffer.data(), bytes.size());
    }
    bytes = bytes.substr(0, buffer.size() / 3);  // No byte becomes more than three.
    char* from = const_cast<char*>(bytes.data());
    char* to = buffer.data();
    size_t left = bytes.size();
    size_t room = buffer.size();
    while (iconv(converter_.get(), &from, &left, &to, &room) == static_cast<size_t>(-1)) {
      if (errno == EINVAL && left < bytes.size()) break;  // The rest of it may follow.
      const size_t invalid = std::min(unit_, left);
      from += invalid;
      left -= invalid;
      to = std::ranges::copy(kReplacement, to).out;
      room -= kReplacement.size();
    }
    bytes_.Take(bytes.size() - left);
    return buffer.size() - room;
  }

  // Neither JSON nor YAML may hold a raw escape, so no data is lost with "ESC [ 1;39 m".
  size_t Uncolour(std::span<char> text) {
    const std::string_view view(text.data(), text.size());
    if (place_ == Place::kText && view.find('\x1B') == std::string_view::npos) return text.size();
    size_t kept = 0;
    for (const char byte : view) {
      if (byte == '\x1B') {
        place_ = Place::kAfterEscape;
      } else if (place_ == Place::kAfterEscape && byte == '[') {
        place_ = Place::kInCode;
      } else if (place_ == Place::kInCode && byte >= ' ') {
        if (byte >= '@') place_ = Place::kText;
      } else {
        place_ = Place::kText;
        text[kept++] = byte;
      }
    }
    return kept;
  }

  Input& bytes_;
  size_t unit_ = 1;
  std::shared_ptr<void> converter_;
  Place place_ = Place::kText;
};

}  // namespace

Source AsText(Input& bytes) { return TextSource(bytes); }

}  // namespace truestatus::dump
