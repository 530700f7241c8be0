#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace truestatus::model {

// A map from the number that `IdOf` gives a value to that value, which never moves. Beside
// std::unordered_map it saves a heap node and a copy of the key, and is walked in memory's order.
template <typename T, typename IdOf>
class Store {
 public:
  size_t size() const { return size_; }

  const T* Find(uint64_t id) const {
    const uint32_t slot = SlotOf(id);
    return slot == kNone ? nullptr : &At(slot);
  }
  T* Find(uint64_t id) {
    const uint32_t slot = SlotOf(id);
    return slot == kNone ? nullptr : &At(slot);
  }

  // Its id must be new.
  T& Add(T value) {
    if (size_ == heads_.size()) Rehash();
    const uint32_t slot = TakeSlot();
    At(slot) = std::move(value);
    Link(slot);
    ++size_;
    return At(slot);
  }

  // Its id must be present.
  void Erase(uint64_t id) {
    uint32_t* link = &heads_[Bucket(id)];
    while (IdOf()(At(*link)) != id) link = &next_[*link];
    const uint32_t slot = std::exchange(*link, next_[*link]);
    At(slot) = {};
    next_[slot] = kVacant;
    vacant_.push_back(slot);
    --size_;
  }

  template <typename Visit>
  void ForEach(Visit visit) const {
    for (uint32_t slot = 0; slot < next_.size(); ++slot) {
      if (next_[slot] != kVacant) visit(At(slot));
    }
  }

 private:
  static constexpr uint32_t kNone = UINT32_MAX;
  static constexpr uint32_t kVacant = kNone - 1;
  static constexpr size_t kChunk = 128;

  T& At(uint32_t slot) { return chunks_[slot / kChunk][slot % kChunk]; }
  const T& At(uint32_t slot) const { return chunks_[slot / kChunk][slot % kChunk]; }

  size_t Bucket(uint64_t id) const {
    const uint64_t mixed = (id ^ id >> 29U) * 0x9E3779B97F4A7C15U;
    return ((mixed >> 32U) * heads_.size()) >> 32U;
  }

  uint32_t SlotOf(uint64_t id) const {
    uint32_t slot = heads_.empty() ? kNone : heads_[Bucket(id)];
    while (slot != kNone && IdOf()(At(slot)) != id) slot = next_[slot];
    return slot;
  }

  uint32_t TakeSlot() {
    if (!vacant_.empty()) {
      const uint32_t slot = vacant_.back();
      vacant_.pop_back();
      return slot;
    }
    if (next_.size() % kChunk == 0) chunks_.emplace_back(kChunk);
    next_.push_back(kNone);
    return static_cast<uint32_t>(next_.size() - 1);
  }

  void Link(uint32_t slot) { next_[slot] = std::exchange(heads_[Bucket(IdOf()(At(slot)))], slot); }

  // It happens only when there are more values than ever before, so no slot is vacant.
  void Rehash() {
    heads_.assign(std::max<size_t>(16, size_ * 2), kNone);
    for (uint32_t slot = 0; slot < size_; ++slot) Link(slot);
  }

  std::vector<std::vector<T>> chunks_;
  std::vector<uint32_t> heads_;  // The first slot of each bucket.
  std::vector<uint32_t> next_;   // For each slot, the next of its bucket.
  std::vector<uint32_t> vacant_;
  size_t size_ = 0;
};

}  // namespace truestatus::model
