#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "base/json_fwd.h"
#include "capture/capture.h"
#include "capture/gzip.h"
#include "decode/decoder.h"

namespace truestatus::capture {

// Whether input that begins so is a capture, compressed or not. Empty if it is too short to tell.
std::optional<bool> LooksLikeCapture(std::string_view start);

// Reads a capture as its bytes arrive, cut anywhere. Its errors have no `what`.
class Player {
 public:
  Result<> Feed(std::string_view bytes);
  Result<Capture> Finish() &&;

 private:
  Result<> FeedText(std::string_view text);
  Result<> Play(std::string_view line);
  Result<> PlayHead(const Json& record);
  Result<> PlayChange(const Json& record, std::string_view line);

  std::optional<Gzip> gzip_;
  size_t bytes_read_ = 0;
  size_t text_read_ = 0;
  size_t lines_ = 0;
  std::string line_;
  bool ended_ = false;
  decode::Decoder decoder_;
  Capture capture_;
};

}  // namespace truestatus::capture
