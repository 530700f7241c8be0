#pragma once

#include <cstddef>
#include <deque>
#include <future>
#include <string>
#include <vector>

#include "decode/piece.h"
#include "decode/yaml_transcoder.h"

namespace truestatus::dump {

// Whole documents, but that a list may be broken between two items at either end.
struct YamlBatch {
  std::string text;
  size_t first_line = 1;
  bool resumes_list = false;
  bool breaks_list = false;
};

// Transcodes batches on several threads, since that is the slowest step, and passes the
// pieces on in their order, on the caller's thread.
class YamlBatches {
 public:
  explicit YamlBatches(const decode::PieceSink& sink) : sink_(sink) {}

  Result<> Add(YamlBatch batch);
  Result<> AddLast(YamlBatch batch);

 private:
  struct Transcoded {
    struct Extent {
      decode::Part part;
      size_t size;
      size_t line;
    };

    YamlBatch batch;
    std::string json;  // The pieces, back to back.
    std::vector<Extent> pieces;
    decode::Anchors anchors;
    Result<> status;
  };

  static Transcoded Transcode(YamlBatch batch, decode::Anchors anchors);
  Result<> DeliverOldest();
  Result<> Deliver(Transcoded done);

  const decode::PieceSink& sink_;
  std::deque<std::future<Transcoded>> pending_;
  decode::Anchors anchors_;  // Of the list that is broken.
};

}  // namespace truestatus::dump
