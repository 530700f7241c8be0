#include "cli/terminal.h"

#include <sys/ioctl.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <iostream>

#include "base/json.h"
#include "base/text.h"
#include "report/json.h"
#include "report/wrap.h"
#include "report/yaml.h"

namespace truestatus::cli {
namespace {

constexpr std::chrono::milliseconds kQuietStart{300};
constexpr std::chrono::milliseconds kRedrawEvery{100};
constexpr std::string_view kWipeLine = "\r\x1b[K";
constexpr size_t kUsualWidth = 100;

std::string_view Environment(const char* name) {
  const char* value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): nothing sets it.
  return value == nullptr ? "" : value;
}

bool TakesEscapes(int descriptor) {
  return isatty(descriptor) == 1 && Environment("TERM") != "dumb";
}

report::Style StyleOf(int descriptor) {
  return {.colour = TakesEscapes(descriptor) && Environment("NO_COLOR").empty()};
}

size_t ColumnsOf(int descriptor) {
  winsize size{};
  return ioctl(descriptor, TIOCGWINSZ, &size) == 0 && size.ws_col > 0 ? size.ws_col : kUsualWidth;
}

}  // namespace

Flag& AddOutputFlag(Command& command, std::string& format) {
  format = "text";
  Flag& flag = command.Option("-o,--output", "FORMAT", format, "The form of the result.");
  flag.choices = {"text", "json", "yaml"};
  return flag;
}

void PrintDocument(Json document, std::string_view format,
                   const std::optional<report::Origin>& origin) {
  if (origin) document["cluster"] = report::ToJson(*origin);
  std::cout << (format == "yaml" ? report::ToYaml(document) : DumpJson(document, 2) + "\n");
}

report::TextOptions StdoutOptions(std::optional<report::Origin> origin) {
  const size_t width = std::clamp<size_t>(ColumnsOf(STDOUT_FILENO), 60, 120);
  return {StyleOf(STDOUT_FILENO), std::move(origin), width};
}

report::Style StderrStyle() { return StyleOf(STDERR_FILENO); }

std::pair<size_t, size_t> StderrSize() {
  constexpr size_t kUsualHeight = 24;
  if (!TakesEscapes(STDERR_FILENO)) return {};
  winsize size{};
  const bool told = ioctl(STDERR_FILENO, TIOCGWINSZ, &size) == 0 && size.ws_row > 0;
  return {ColumnsOf(STDERR_FILENO), told ? size.ws_row : kUsualHeight};
}

ProgressLine::ProgressLine()
    : enabled_(TakesEscapes(STDERR_FILENO)),
      next_draw_(std::chrono::steady_clock::now() + kQuietStart) {}

Progress ProgressLine::callback() {
  return [this](std::string_view activity) { Show(activity); };
}

void ProgressLine::Show(std::string_view activity) {
  if (!enabled_) return;
  const std::lock_guard lock(mutex_);
  const auto now = std::chrono::steady_clock::now();
  if (now < next_draw_) return;
  next_draw_ = now + kRedrawEvery;
  showing_ = true;
  // A line that wraps could not be wiped.
  std::cerr << std::string(kWipeLine) +
                   report::Shorten(Printable(activity), ColumnsOf(STDERR_FILENO) - 1);
}

void ProgressLine::Clear() {
  const std::lock_guard lock(mutex_);
  if (std::exchange(showing_, false)) std::cerr << kWipeLine;
}

}  // namespace truestatus::cli
