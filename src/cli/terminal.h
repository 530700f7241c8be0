#pragma once

#include <chrono>
#include <mutex>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "base/json_fwd.h"
#include "base/progress.h"
#include "cli/command.h"
#include "report/text.h"

// Results go to std::cout, whose failure the caller of a verb reports; all else to std::cerr.
namespace truestatus::cli {

// -o, --output. It offers "text", which it sets, "json" and "yaml".
Flag& AddOutputFlag(Command& command, std::string& format);

// To standard output, as "json" or "yaml". An origin becomes its "cluster".
void PrintDocument(Json document, std::string_view format,
                   const std::optional<report::Origin>& origin = {});

// Coloured on a terminal, unless NO_COLOR is set or TERM is "dumb".
report::TextOptions StdoutOptions(std::optional<report::Origin> origin = {});
report::Style StderrStyle();
// Its columns and lines; both are 0 unless it is a terminal that takes escapes.
std::pair<size_t, size_t> StderrSize();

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
