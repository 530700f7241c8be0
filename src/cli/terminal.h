#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string_view>

#include "base/progress.h"
#include "report/style.h"

// Results go to std::cout, whose failure the caller of a verb reports; all else to std::cerr.
namespace truestatus::cli {

// Coloured on a terminal, unless NO_COLOR is set or TERM is "dumb".
report::Style StdoutStyle();
report::Style StderrStyle();

// The width at which to wrap standard output.
size_t StdoutWidth();

// One line on standard error that says what long work is doing. It shows only on a terminal, only
// once the work has taken a moment, and is wiped when it goes. Safe to use from several threads.
class ProgressLine {
 public:
  ProgressLine();
  ProgressLine(const ProgressLine&) = delete;
  ProgressLine& operator=(const ProgressLine&) = delete;
  ~ProgressLine() { Clear(); }

  // Valid for as long as this line.
  Progress callback();
  void Show(std::string_view activity);
  // Call it before printing anything else.
  void Clear();

 private:
  std::mutex mutex_;
  bool enabled_;
  bool showing_ = false;
  std::chrono::steady_clock::time_point next_draw_;
};

}  // namespace truestatus::cli
