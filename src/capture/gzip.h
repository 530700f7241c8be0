#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/error.h"

struct z_stream_s;

namespace truestatus::capture {

using Bytes = std::function<Result<>(std::string_view)>;

// Compresses a stream.
class Gzip {
 public:
  explicit Gzip(Bytes sink);
  Gzip(const Gzip&) = delete;
  Gzip& operator=(const Gzip&) = delete;
  ~Gzip();

  Result<> Feed(std::string_view bytes, bool last = false);

 private:
  Bytes sink_;
  std::unique_ptr<z_stream_s> stream_;
};

}  // namespace truestatus::capture
