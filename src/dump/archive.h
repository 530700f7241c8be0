#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>

#include "base/time.h"
#include "dump/input.h"

namespace truestatus::dump {

enum class Packing : uint8_t { kNone, kGzip, kCompressed, kTar, kZip };

// By its first bytes, whatever it is called.
Packing PackingOf(Input& input);

// Bounds what one file on disk may expand to, through all its layers. Text that is parsed has a
// smaller allowance than what is passed over, since it takes far longer to get through.
class Expansion {
 public:
  static constexpr uint64_t kAllowance = uint64_t{256} << 20U;
  static constexpr uint64_t kParsedAllowance = uint64_t{16} << 20U;
  static constexpr uint64_t kFactor = 500;

  explicit Expansion(const Input& file) : file_(file) {}

  void set_parsing(bool parsing) { parsing_ = parsing; }
  void Count(size_t bytes);
  const Result<>& status() const { return status_; }

 private:
  const Input& file_;
  uint64_t expanded_ = 0;
  uint64_t parsed_ = 0;
  bool parsing_ = false;
  Result<> status_;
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
