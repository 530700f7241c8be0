#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace truestatus::model {

// A hash set of numbers that stand for values kept elsewhere, at about seven bytes for each.
// `Values::Hash` gives the hash of a number's value. 0 is not a member.
template <typename Values>
class HandleSet {
 public:
  size_t size() const { return size_; }

  // The member with that hash which `is_wanted`, or 0.
  uint32_t Find(uint64_t hash, const auto& is_wanted) const {
    size_t at = Home(hash);
    for (size_t left = buckets_.size(); left > 0; --left, at = Next(at)) {
      const Bucket& bucket = buckets_[at];
      for (size_t slot = 0; slot < bucket.used; ++slot) {
        if (bucket.tags[slot] == Tag(hash) && is_wanted(bucket.handles[slot]))
          return bucket.handles[slot];
      }
      if (bucket.overflow == 0) break;
    }
    return 0;
  }

  // It must be new.
  void Add(uint32_t handle, uint64_t hash) {
    if (++size_ * 8 > buckets_.size() * kSlots * 7) Grow();
    Place(handle, hash);
  }

  // It must be present.
  void Erase(uint32_t handle, uint64_t hash) {
    --size_;
    for (size_t at = Home(hash);; at = Next(at)) {
      Bucket& bucket = buckets_[at];
      for (size_t slot = 0; slot < bucket.used; ++slot) {
        if (bucket.handles[slot] != handle) continue;
        --bucket.used;
        bucket.handles[slot] = bucket.handles[bucket.used];
        bucket.tags[slot] = bucket.tags[bucket.used];
        return;
      }
      if (bucket.overflow != kUncounted) --bucket.overflow;
    }
  }

 private:
  static constexpr size_t kSlots = 12;
  static constexpr uint16_t kUncounted = UINT16_MAX;

  // One cache line. A tag is a byte of the hash, which spares a look at nearly all other values.
  struct alignas(64) Bucket {
    std::array<char, kSlots> tags{};
    uint16_t used = 0;
    uint16_t overflow = 0;  // How many members found it full, and lie in a later one.
    std::array<uint32_t, kSlots> handles{};
  };

  static char Tag(uint64_t hash) { return static_cast<char>(hash); }
  size_t Home(uint64_t hash) const { return ((hash >> 32U) * buckets_.size()) >> 32U; }
  size_t Next(size_t at) const { return at + 1 == buckets_.size() ? 0 : at + 1; }

  void Place(uint32_t handle, uint64_t hash) {
    size_t at = Home(hash);
    for (; buckets_[at].used == kSlots; at = Next(at)) {
      if (buckets_[at].overflow != kUncounted) ++buckets_[at].overflow;
    }
    Bucket& bucket = buckets_[at];
    bucket.tags[bucket.used] = Tag(hash);
    bucket.handles[bucket.used++] = handle;
  }

  void Grow() {
    const std::vector<Bucket> old =
        std::exchange(buckets_, std::vector<Bucket>(buckets_.size() * 3 / 2));
    for (const Bucket& bucket : old) {
      for (size_t slot = 0; slot < bucket.used; ++slot) {
        Place(bucket.handles[slot], Values::Hash(bucket.handles[slot]));
      }
    }
  }

  std::vector<Bucket> buckets_{4};
  size_t size_ = 0;
};

}  // namespace truestatus::model
