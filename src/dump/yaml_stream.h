#pragma once

#include <cstddef>

#include "decode/piece.h"
#include "dump/input.h"

namespace truestatus::dump {

inline constexpr size_t kYamlBatchBytes = size_t{96} << 10U;

// Reads YAML documents up to the end of `input`, or to a line that cannot be part of them, such as
// a prompt. Long lists are cut between items, so memory does not follow their size. `line` is
// kept up to date.
Result<> ReadYaml(Input& input, size_t& line, const decode::PieceSink& sink,
                  size_t batch_bytes = kYamlBatchBytes);

}  // namespace truestatus::dump
