#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "decode/piece.h"

namespace truestatus::decode {

// Copies of pieces, which one thread can parse and decode while another is storing earlier ones.
class JsonBatch {
 public:
  JsonBatch();
  ~JsonBatch();

  void Add(const Piece& piece);
  size_t bytes() const { return text_.size(); }

  // It may be left out. A malformed piece leaves them all unparsed, for the sink to find it.
  void Parse();
  // Leaves the batch empty, with its buffers kept.
  Result<> Deliver(const PieceSink& sink);

 private:
  struct Results;

  std::string text_;                              // An array of the pieces.
  std::vector<std::pair<Piece, size_t>> pieces_;  // Each with its length.
  std::unique_ptr<Results> results_;
};

}  // namespace truestatus::decode
