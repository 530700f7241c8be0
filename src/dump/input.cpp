#include "dump/input.h"

#include <algorithm>
#include <cstring>
#include <utility>

namespace truestatus::dump {

Input::Input(Source source)
    : source_(std::move(source)), storage_(std::make_unique_for_overwrite<Storage>()) {
  // On AMD Zen 3 the kernel copies five times slower to an unaligned block. An aligned `new` for
  // each file would fragment the heap, since malloc cannot fit the next one into the hole.
  constexpr size_t kCacheLine = 64;
  void* start = storage_->data();
  size_t size = storage_->size();
  std::align(kCacheLine, kLongestPeek, start, size);
  buffer_ = {static_cast<char*>(start), size};
}

std::string_view Input::Peek(size_t least) {
  while (end_ - start_ < std::min(least, kLongestPeek) && !ended_) {
    std::memmove(buffer_.data(), buffer_.data() + start_, end_ - start_);
    end_ -= std::exchange(start_, 0);
    const Result<size_t> read = source_(buffer_.subspan(end_));
    if (!read) status_ = Fail(read.error());
    ended_ = read.value_or(0) == 0;
    end_ += read.value_or(0);
    received_ += read.value_or(0);
  }
  return {buffer_.data() + start_, end_ - start_};
}

std::string_view Input::PeekLine() {
  std::string_view bytes = Peek();
  size_t end = bytes.find('\n');
  if (end == std::string_view::npos) {
    bytes = Peek(kLongestPeek);
    end = bytes.find('\n');
  }
  return end == std::string_view::npos ? bytes : bytes.substr(0, end + 1);
}

void Input::TakeAll() {
  while (!Peek().empty()) start_ = end_;
}

}  // namespace truestatus::dump
