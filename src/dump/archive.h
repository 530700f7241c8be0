#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "base/time.h"
#include "dump/input.h"

namespace truestatus::dump {

enum class Packing : uint8_t { kNone, kGzip, kCompressed, kTar, kZip };

// By its first bytes, whatever it is called.
Packing PackingOf(Input& input);

// Bounds what one file on disk may expand to, through all its layers.
class Expansion {
 public:
  static constexpr uint64_t kAllowance = uint64_t{128} << 20U;
  static constexpr uint64_t kFactor = 500;

  void CountStored(size_t bytes) { stored_ += bytes; }
  Result<> CountExpanded(size_t bytes);
  bool exceeded() const { return expanded_ > kAllowance + kFactor * stored_; }

 private:
  uint64_t stored_ = 0;
  uint64_t expanded_ = 0;
};

// The content of `input`, whose packing is kGzip or kCompressed.
Source Decompressed(Input& input, Packing packing, Expansion& expansion);

struct Member {
  std::string path;
  std::optional<Time> modified;
  bool is_link = false;
};

using MemberVisitor = std::function<Result<>(const Member& member, Input& content)>;

// Visits the files and links of a tar or zip stream in place. Fails if it is cut off or damaged.
Result<> ReadArchive(Input& input, Packing packing, Expansion& expansion,
                     const MemberVisitor& visit);

}  // namespace truestatus::dump
