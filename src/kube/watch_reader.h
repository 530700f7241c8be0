#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "decode/decoder.h"
#include "kube/delta.h"

namespace truestatus::kube {

// Reads the body of a watch, holding no more than one event at a time.
class WatchReader {
 public:
  // Several times the JSON of the largest object that etcd takes.
  static constexpr size_t kLargestEvent = size_t{8} << 20U;

  explicit WatchReader(model::Kind kind, bool keeps_json = false)
      : kind_(kind), keeps_json_(keeps_json) {}

  // Begins a new body, which holds what happened after `version`.
  void Begin(std::string version);
  // The pieces may be cut anywhere. Fails only for an ERROR event: with kExpired if it is a 410.
  Result<> Feed(std::string_view bytes, const DeltaSink& sink);

  // Where to resume: that of the last whole event or bookmark.
  const std::string& version() const { return version_; }
  // The HTTP status in this body's ERROR event. Empty if it has had none.
  std::optional<int> error_status() const { return error_status_; }

 private:
  void Keep(std::string_view piece, const DeltaSink& sink);
  Result<> Deliver(std::string_view line, const DeltaSink& sink);
  void DropLine();

  model::Kind kind_;
  bool keeps_json_;
  decode::Decoder decoder_;
  std::string version_;
  std::optional<int> error_status_;
  std::string line_;  // The part of an event that has come so far.
  bool oversized_ = false;
};

}  // namespace truestatus::kube
