#pragma once

#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>

#include "decode/piece.h"

namespace truestatus::decode {

// How far a scan has come through a JSON object or array.
struct Nesting {
  size_t depth = 0;
  size_t newlines = 0;
  bool in_string = false;
  bool escaped = false;  // The last byte was a backslash that escapes the next.

  bool operator==(const Nesting&) const = default;
};

// Scans until the depth, which must be above zero, falls to zero, and returns the bytes taken:
// all of them if it does not. It validates nothing, and uses vector code where the CPU has it.
size_t SkipNested(std::string_view bytes, Nesting& nesting);

// The same, a byte at a time.
size_t SkipNestedPortably(std::string_view bytes, Nesting& nesting);

// Cuts one JSON object or array into Pieces as its bytes arrive, holding one piece at a time. It
// checks what lies between the pieces; whoever parses them checks the rest.
class JsonCutter {
 public:
  explicit JsonCutter(PieceSink sink, size_t first_line = 1);

  // Returns how many bytes it took: all of them, unless the value ends among them.
  Result<size_t> Feed(std::string_view bytes);
  // Fails unless the value has ended.
  Result<> Finish() const;

  bool ended() const { return place_ == Place::kEnded; }
  size_t line() const { return first_line_ + nesting_.newlines; }

 private:
  enum class Place : uint8_t {
    kStart,
    kMembers,  // In the outer object, but not in its "items".
    kFirstItem,
    kNextItem,  // After a comma.
    kAfterItem,
    kEnded,
  };

  Result<size_t> FeedNested(std::string_view bytes, size_t at);
  Result<> Step(char byte);
  Result<> StepInMembers(char byte);
  Result<> StepInList(char byte);
  Result<> StartList(size_t members_end);
  Result<> EmitHeld(Part part);

  PieceSink sink_;
  size_t first_line_;
  Place place_ = Place::kStart;
  Nesting nesting_;  // Its depth is above zero within an item or a member's value.
  std::string held_;
  size_t held_line_ = 0;
  bool bare_array_ = false;
  bool had_items_ = false;
};

}  // namespace truestatus::decode
