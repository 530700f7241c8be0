#include "model/symbol.h"

#include <array>
#include <atomic>
#include <bit>
#include <cstring>
#include <memory>
#include <mutex>
#include <new>
#include <vector>

namespace truestatus::model {
namespace {

// A handle is a position in the pool, counted in words. The text follows its Header.
struct Header {
  std::atomic<uint32_t> users;
  uint32_t size;
};

constexpr size_t kWord = alignof(Header);
constexpr uint32_t kBlockWords = 1U << 20U;
constexpr size_t kMostBlocks = 1U << 12U;

// Blocks never move, so reading a live Symbol needs no lock.
std::array<std::byte*, kMostBlocks> blocks;

std::byte* AddressOf(uint32_t handle) {
  return blocks[handle / kBlockWords] + handle % kBlockWords * kWord;
}

Header& HeaderOf(uint32_t handle) { return *reinterpret_cast<Header*>(AddressOf(handle)); }

std::string_view TextOf(uint32_t handle) {
  return {reinterpret_cast<const char*>(AddressOf(handle) + sizeof(Header)), HeaderOf(handle).size};
}

// Long strings come in few sizes, so that their room gets reused.
uint32_t WordsFor(size_t bytes) {
  constexpr uint32_t kExactUpTo = 64;
  const auto words = static_cast<uint32_t>((sizeof(Header) + bytes + kWord - 1) / kWord);
  return words <= kExactUpTo ? words : std::bit_ceil(words);
}

uint32_t HashOf(std::string_view text) {
  return static_cast<uint32_t>(std::hash<std::string_view>{}(text));
}

class Pool {
 public:
  // Never destroyed: static Symbols may outlive any other object.
  static Pool& Get() {
    static Pool& pool = *new Pool;
    return pool;
  }

  uint32_t Intern(std::string_view text) {
    const uint32_t hash = HashOf(text);
    const std::lock_guard lock(mutex_);
    if (population_ * 8 >= slots_.size() * 7) Grow();
    size_t at = Home(hash);
    for (; slots_[at].handle != 0; at = Next(at)) {
      if (slots_[at].hash == hash && TextOf(slots_[at].handle) == text) {
        HeaderOf(slots_[at].handle).users.fetch_add(1, std::memory_order_relaxed);
        return slots_[at].handle;
      }
    }
    const uint32_t handle = Allocate(WordsFor(text.size()));
    new (AddressOf(handle)) Header{1, static_cast<uint32_t>(text.size())};
    std::memcpy(AddressOf(handle) + sizeof(Header), text.data(), text.size());
    slots_[at] = {handle, hash};
    ++population_;
    return handle;
  }

  // The count reaches zero only under the lock, so Intern() cannot revive a dying string.
  void ReleaseLast(uint32_t handle) {
    const std::lock_guard lock(mutex_);
    if (HeaderOf(handle).users.fetch_sub(1, std::memory_order_acq_rel) != 1) return;
    Unlist(handle);
    uint32_t& first_free = FirstFree(WordsFor(HeaderOf(handle).size));
    HeaderOf(handle).size = std::exchange(first_free, handle);
    --population_;
  }

  size_t population() {
    const std::lock_guard lock(mutex_);
    return population_;
  }

 private:
  struct Slot {
    uint32_t handle = 0;
    uint32_t hash = 0;
  };

  size_t Home(uint32_t hash) const { return (uint64_t{hash} * slots_.size()) >> 32U; }
  size_t Next(size_t at) const { return at + 1 == slots_.size() ? 0 : at + 1; }
  size_t Distance(size_t from, size_t to) const {
    return (to + slots_.size() - from) % slots_.size();
  }

  // Free entries of one size are chained through their `size` field.
  uint32_t& FirstFree(uint32_t words) {
    return free_[words <= 64 ? words : 64 + std::bit_width(words)];
  }

  uint32_t Allocate(uint32_t words) {
    if (uint32_t& first_free = FirstFree(words); first_free != 0) {
      return std::exchange(first_free, HeaderOf(first_free).size);
    }
    if (next_word_ + words > block_count_ * kBlockWords) {
      if (block_count_ == kMostBlocks) throw std::bad_alloc();
      blocks[block_count_] = std::allocator<std::byte>().allocate((kBlockWords + 1) * kWord);
      next_word_ = std::max<size_t>(block_count_++ * kBlockWords, 1);  // Handle 0 is "".
    }
    return static_cast<uint32_t>(std::exchange(next_word_, next_word_ + words));
  }

  void Grow() {
    const std::vector<Slot> old =
        std::exchange(slots_, std::vector<Slot>(std::max<size_t>(1024, slots_.size() * 3 / 2)));
    for (const Slot& slot : old) {
      if (slot.handle == 0) continue;
      size_t at = Home(slot.hash);
      while (slots_[at].handle != 0) at = Next(at);
      slots_[at] = slot;
    }
  }

  // Closes the hole, or a search would stop short of the entries behind it.
  void Unlist(uint32_t handle) {
    size_t hole = Home(HashOf(TextOf(handle)));
    while (slots_[hole].handle != handle) hole = Next(hole);
    for (size_t at = Next(hole); slots_[at].handle != 0; at = Next(at)) {
      if (Distance(Home(slots_[at].hash), at) < Distance(hole, at)) continue;
      slots_[std::exchange(hole, at)] = slots_[at];
    }
    slots_[hole] = {};
  }

  std::mutex mutex_;
  std::vector<Slot> slots_;  // Open addressing.
  std::array<uint32_t, 96> free_{};
  size_t population_ = 0;
  size_t block_count_ = 0;
  size_t next_word_ = 0;
};

}  // namespace

Symbol::Symbol(std::string_view text)
    : handle_(text.empty() ? 0 : Pool::Get().Intern(text.substr(0, kLongest))) {}

std::string_view Symbol::view() const {
  return handle_ == 0 ? std::string_view() : TextOf(handle_);
}

size_t Symbol::Population() { return Pool::Get().population(); }

void Symbol::Retain() const { HeaderOf(handle_).users.fetch_add(1, std::memory_order_relaxed); }

void Symbol::Release() const {
  std::atomic<uint32_t>& users = HeaderOf(handle_).users;
  for (uint32_t seen = users.load(std::memory_order_relaxed); seen > 1;) {
    if (users.compare_exchange_weak(seen, seen - 1, std::memory_order_acq_rel)) return;
  }
  Pool::Get().ReleaseLast(handle_);
}

}  // namespace truestatus::model
