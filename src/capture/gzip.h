#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/error.h"

struct z_stream_s;

namespace truestatus::capture {

using Bytes = std::function<Result<>(std::string_view)>;

bool StartsLikeGzip(std::string_view bytes);

// A gzip stream in one direction. Its errors have only a cause.
class Gzip {
 public:
  enum class Direction : uint8_t { kPack, kUnpack };

  Gzip(Direction direction, Bytes sink);
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip();

  Result<> Feed(std::string_view bytes);
  // In unpacking, it fails if the stream is cut off.
  Result<> Finish();

 private:
  Result<> Run(std::string_view bytes, int flush);

  Direction direction_;
  Bytes sink_;
  std::unique_ptr<z_stream_s> stream_;
  std::string buffer_;
  bool ended_ = false;
};

}  // namespace truestatus::capture
