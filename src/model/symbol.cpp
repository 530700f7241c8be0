#include "model/symbol.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>

#include <boost/unordered/unordered_flat_set.hpp>

namespace truestatus::model {
namespace {

// A handle is a position in the pool, counted in words. The word there holds the count of users
// above one byte of size, and the text follows. A long text has its size in a second word.
using Header = std::atomic<uint32_t>;

constexpr uint32_t kLong = 0xFF;
constexpr uint32_t kOneUser = kLong + 1;
// With this many users, counting stops and the text stays for good.
constexpr uint32_t kImmortal = 1U << 31U;

constexpr size_t kWord = sizeof(Header);
constexpr uint32_t kBlockWords = 1U << 20U;
constexpr size_t kMostBlocks = 1U << 12U;

// Blocks never move, so reading a live Symbol needs no lock.
std::array<std::byte*, kMostBlocks> blocks;

std::byte* AddressOf(uint32_t handle) {
  return blocks[handle / kBlockWords] + handle % kBlockWords * kWord;
}

Header& HeaderOf(uint32_t handle) { return *reinterpret_cast<Header*>(AddressOf(handle)); }

size_t TextOffset(size_t size) { return size < kLong ? kWord : 2 * kWord; }

inline std::string_view TextOf(uint32_t handle) {
  uint32_t size = HeaderOf(handle).load(std::memory_order_relaxed) & kLong;
  if (size == kLong) std::memcpy(&size, AddressOf(handle) + kWord, kWord);
  return {reinterpret_cast<const char*>(AddressOf(handle) + TextOffset(size)), size};
}

void WriteEntry(uint32_t handle, std::string_view text) {
  const auto size = static_cast<uint32_t>(text.size());
  new (AddressOf(handle)) Header(kOneUser + std::min(size, kLong));
  if (size >= kLong) std::memcpy(AddressOf(handle) + kWord, &size, kWord);
  std::memcpy(AddressOf(handle) + TextOffset(size), text.data(), size);
}

void AddUser(uint32_t handle) {
  Header& header = HeaderOf(handle);
  if (header.load(std::memory_order_relaxed) < kImmortal) {
    header.fetch_add(kOneUser, std::memory_order_relaxed);
  }
}

// Long strings come in few sizes, so that their room gets reused.
uint32_t WordsFor(size_t bytes) {
  constexpr uint32_t kExactUpTo = 64;
  const auto words = static_cast<uint32_t>((TextOffset(bytes) + bytes + kWord - 1) / kWord);
  return words <= kExactUpTo ? words : std::bit_ceil(words);
}

// A text that is looked for, with its hash.
struct Sought {
  std::string_view text;
  size_t hash = std::hash<std::string_view>{}(text);
};

// Hashes and compares handles by their texts.
struct ByText {
  using is_transparent = void;

  size_t operator()(uint32_t handle) const { return Sought{TextOf(handle)}.hash; }
  size_t operator()(const Sought& sought) const { return sought.hash; }
  bool operator()(uint32_t one, uint32_t other) const { return one == other; }
  bool operator()(const Sought& sought, uint32_t held) const { return sought.text == TextOf(held); }
};

// The room that entries take.
class Arena {
 public:
  uint32_t Allocate(uint32_t words) {
    const std::lock_guard lock(mutex_);
    if (uint32_t& first_free = FirstFree(words); first_free != 0) {
      return std::exchange(first_free, HeaderOf(first_free).load(std::memory_order_relaxed));
    }
    if (next_word_ + words > block_count_ * kBlockWords) {
      if (block_count_ == kMostBlocks) throw std::bad_alloc();
      blocks[block_count_] = std::allocator<std::byte>().allocate((kBlockWords + 1) * kWord);
      next_word_ = std::max<size_t>(block_count_++ * kBlockWords, 1);  // Handle 0 is "".
    }
    return static_cast<uint32_t>(std::exchange(next_word_, next_word_ + words));
  }

  void Free(uint32_t handle, uint32_t words) {
    const std::lock_guard lock(mutex_);
    HeaderOf(handle).store(std::exchange(FirstFree(words), handle), std::memory_order_relaxed);
  }

 private:
  // Free entries of one size are chained through their headers.
  uint32_t& FirstFree(uint32_t words) {
    return free_[words <= 64 ? words : 64 + std::bit_width(words)];
  }

  std::mutex mutex_;
  std::array<uint32_t, 96> free_{};
  size_t block_count_ = 0;
  size_t next_word_ = 0;
};

class Pool {
 public:
  // Never destroyed: static Symbols may outlive any other object.
  static Pool& Get() {
    static Pool& pool = *new Pool;
    return pool;
  }

  uint32_t Intern(std::string_view text) {
    const Sought sought{text};
    Part& part = PartFor(sought);
    const std::lock_guard lock(part.mutex);
    if (const auto held = part.live.find(sought); held != part.live.end()) {
      AddUser(*held);
      return *held;
    }
    const uint32_t handle = arena_.Allocate(WordsFor(text.size()));
    WriteEntry(handle, text);
    part.live.insert(handle);
    return handle;
  }

  // The count reaches zero only under the lock, so Intern() cannot revive a dying string.
  void ReleaseLast(uint32_t handle) {
    const Sought sought{TextOf(handle)};
    Part& part = PartFor(sought);
    const std::lock_guard lock(part.mutex);
    if (HeaderOf(handle).fetch_sub(kOneUser, std::memory_order_acq_rel) >= 2 * kOneUser) return;
    part.live.erase(handle);
    arena_.Free(handle, WordsFor(sought.text.size()));
  }

  size_t population() {
    size_t count = 0;
    for (Part& part : parts_) {
      const std::lock_guard lock(part.mutex);
      count += part.live.size();
    }
    return count;
  }

 private:
  // With many, threads seldom wait for each other, and no large table is held twice while it grows.
  struct alignas(64) Part {
    std::mutex mutex;
    boost::unordered_flat_set<uint32_t, ByText, ByText> live;
  };
  Part& PartFor(const Sought& sought) { return parts_[sought.hash % parts_.size()]; }

  std::array<Part, 256> parts_;
  Arena arena_;
};

}  // namespace

Symbol::Symbol(std::string_view text)
    : handle_(text.empty() ? 0 : Pool::Get().Intern(text.substr(0, kLongest))) {}

std::string_view Symbol::view() const {
  return handle_ == 0 ? std::string_view() : TextOf(handle_);
}

size_t Symbol::Population() { return Pool::Get().population(); }

void Symbol::Retain() const { AddUser(handle_); }

void Symbol::Release() const {
  Header& header = HeaderOf(handle_);
  for (uint32_t seen = header.load(std::memory_order_relaxed); seen >= 2 * kOneUser;) {
    if (seen >= kImmortal) return;
    if (header.compare_exchange_weak(seen, seen - kOneUser, std::memory_order_acq_rel)) return;
  }
  Pool::Get().ReleaseLast(handle_);
}

}  // namespace truestatus::model
