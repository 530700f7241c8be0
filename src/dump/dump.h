#pragma once

#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "base/error.h"
#include "base/progress.h"
#include "model/cluster.h"

namespace truestatus::dump {

struct Dump {
  model::Cluster cluster;
  std::optional<Time> captured_at;  // The start of the capture, where the dump records it.
};

// Takes the records of a capture, each as JSON.
class CaptureReader {
 public:
  virtual ~CaptureReader() = default;
  virtual Result<> Take(std::string_view record) = 0;
  virtual bool ended() const = 0;
};

// Reads files, folders and archives of any known layout as one cluster. "-" is standard input.
// If they hold a capture, it goes to `capture`, and the Dump only notes what lay beside it.
Result<Dump> Read(std::span<const std::string> paths, const Progress& progress = NoProgress,
                  CaptureReader* capture = nullptr);

}  // namespace truestatus::dump
