#pragma once

#include <optional>
#include <span>
#include <string>

#include "base/error.h"
#include "base/progress.h"
#include "model/cluster.h"

namespace truestatus::dump {

struct Dump {
  model::Cluster cluster;
  std::optional<Time> captured_at;  // The start of the capture, where the dump records it.
};

// Reads files, folders and archives of any known layout as one cluster. "-" is standard input.
Result<Dump> Read(std::span<const std::string> paths, const Progress& progress = NoProgress);

}  // namespace truestatus::dump
