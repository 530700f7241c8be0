#include "dump/json_stream.h"

#include "decode/json_cutter.h"

namespace truestatus::dump {

Result<> JsonStream::Read(Input& input, size_t& line) {
  decode::JsonCutter cutter([this](const decode::Piece& piece) { return Take(piece); }, line);
  while (!cutter.ended() && !input.Peek().empty()) {
    const Result<size_t> taken = cutter.Feed(input.Peek());
    RETURN_IF_ERROR(taken);
    input.Take(*taken);
  }
  line = cutter.line();
  return cutter.Finish();
}

Result<> JsonStream::Take(const decode::Piece& piece) {
  if (piece.json.size() > decode::kMebibyte) {  // Or each batch would keep buffers of that size.
    RETURN_IF_ERROR(Flush());
    return sink_(piece);
  }
  decode::JsonBatch& batch = batches_[open_];
  batch.Add(piece);
  if (batch.bytes() < batch_bytes_) return {};
  open_ = (open_ + 1) % batches_.size();
  return pipeline_.Add([&batch] { batch.Parse(); }, [&] { return batch.Deliver(sink_); });
}

Result<> JsonStream::Flush() {
  RETURN_IF_ERROR(pipeline_.Drain());
  return batches_[open_].Deliver(sink_);
}

}  // namespace truestatus::dump
