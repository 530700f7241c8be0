#pragma once

#include <array>
#include <cstddef>

#include "decode/json_batch.h"
#include "dump/input.h"
#include "dump/pipeline.h"

namespace truestatus::dump {

// With its parsed form, it fits in a core's own cache.
inline constexpr size_t kJsonBatchBytes = size_t{256} << 10U;

// Reads one JSON value after another. Their pieces reach the sink in order, but later, and maybe
// on another thread.
class JsonStream {
 public:
  explicit JsonStream(const decode::PieceSink& sink, size_t batch_bytes = kJsonBatchBytes)
      : sink_(sink), batch_bytes_(batch_bytes) {}

  // Reads the object or array at the start of `input`. `line` is kept up to date.
  Result<> Read(Input& input, size_t& line);
  // Returns once the sink has had all. Its failure lies before any that Read has met.
  Result<> Flush();

 private:
  Result<> Take(const decode::Piece& piece);

  const decode::PieceSink& sink_;
  size_t batch_bytes_;
  std::array<decode::JsonBatch, Pipeline::kDepth> batches_;
  size_t open_ = 0;
  Pipeline pipeline_;
};

}  // namespace truestatus::dump
