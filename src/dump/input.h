#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <span>
#include <string_view>

#include "base/error.h"

namespace truestatus::dump {

// Fills some of the buffer and returns how much; 0 at the end.
using Source = std::function<Result<size_t>(std::span<char> buffer)>;

// A stream of bytes that can be looked at before they are taken. A failure of the source reads as
// the end, and stays in status().
class Input {
 public:
  static constexpr size_t kLongestPeek = size_t{64} << 10U;

  explicit Input(Source source);

  // The next bytes: at least `least` of them, up to kLongestPeek, unless the stream ends first.
  // They stay good until the next call of either Peek.
  std::string_view Peek(size_t least = 1);
  // The next line with its line break, or as much of it as can be had.
  std::string_view PeekLine();
  void Take(size_t bytes) { start_ += bytes; }
  void TakeAll();

  uint64_t taken() const { return received_ - (end_ - start_); }
  const Result<>& status() const { return status_; }

 private:
  // Under 128 KiB, from which malloc would map a block anew for each file.
  using Storage = std::array<char, size_t{120} << 10U>;

  Source source_;
  std::unique_ptr<Storage> storage_;
  std::span<char> buffer_;  // The storage, from its first cache line on.
  size_t start_ = 0;
  size_t end_ = 0;
  uint64_t received_ = 0;
  bool ended_ = false;
  Result<> status_;
};

// The bytes as UTF-8, less a terminal's colour codes. A byte-order mark chooses UTF-16 or UTF-32,
// and whatever is invalid becomes U+FFFD.
Source AsText(Input& bytes);

}  // namespace truestatus::dump
