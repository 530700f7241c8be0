#pragma once

#include "capture/capture.h"
#include "decode/decoder.h"
#include "decode/value.h"
#include "dump/dump.h"

namespace truestatus::capture {

// Rebuilds a live check from the records of its capture. Its errors have no `what`.
class Player : public dump::CaptureReader {
 public:
  Result<> Take(std::string_view record) override;
  bool ended() const override { return ended_; }

  Capture Finish() && { return std::move(capture_); }

 private:
  bool started_ = false;
  bool ended_ = false;
  decode::Parser parser_;
  decode::Decoder decoder_;
  Capture capture_;
};

}  // namespace truestatus::capture
