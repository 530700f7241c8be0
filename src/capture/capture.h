#pragma once

#include <span>
#include <string>
#include <variant>

#include "base/error.h"
#include "dump/dump.h"
#include "live/examine.h"

// The file that `truestatus capture` writes. docs/dumps.md describes it.
namespace truestatus::capture {

struct Capture {
  // As the live check left it, with its grace, its ignores and its Sightings. `report` is empty:
  // change what the user asked for, then call JudgeAll with `sightings`.
  verify::Examination examination;
  verify::Scope scope;  // What was captured. Judge this unless the user names something.
};

// Reads `paths` as dump::Read does, and gives the capture if they hold one.
Result<std::variant<Capture, dump::Dump>> Open(std::span<const std::string> paths,
                                               const Progress& progress);

// Examines the cluster, and writes the file whole or not at all.
Result<verify::Examination> Write(const kube::Client& client, live::Request request,
                                  const std::string& path);

}  // namespace truestatus::capture
