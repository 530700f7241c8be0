#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "base/error.h"
#include "live/examine.h"

// The file that `truestatus capture` writes. docs/capture-format.md describes it.
namespace truestatus::capture {

struct Capture {
  // As the live check left it, with its grace, its ignores and its Sightings. `report` is empty:
  // change what the user asked for, then call JudgeAll with `sightings`.
  verify::Examination examination;
  verify::Scope scope;  // What was captured. Judge this unless the user names something.
};

// Opens the capture that `paths` name: a file, "-" for standard input, or a folder that holds a
// capture. Empty if they name none, and then nothing is consumed. A capture beside other paths is
// an error, since its verdicts hold only for what it saw.
Result<std::optional<Capture>> OpenIfCapture(std::span<const std::string> paths);

// Whether `path` is a regular file that begins as Write makes them, gzipped or not. An archive that
// holds a capture is none.
bool IsCapture(const std::string& path);

// Examines the cluster, and writes the file whole or not at all.
Result<verify::Examination> Write(const kube::Client& client, live::Request request,
                                  const std::string& path);

}  // namespace truestatus::capture
