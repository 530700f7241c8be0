#pragma once

#include <iosfwd>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>

#include "base/json_fwd.h"
#include "report/style.h"
#include "report/text.h"
#include "wait/request.h"

namespace truestatus::wait {

struct Screen {
  size_t columns = 0;
  size_t lines = 0;  // 0 if it is no terminal.
};

// Tells how the wait goes: on a terminal as a table that it draws anew, else a line for each
// change.
class Display {
 public:
  Display(std::ostream& out, report::Style style) : out_(out), style_(style) {}

  void Show(std::span<const Row> rows, Duration elapsed, Screen screen);
  void Note(const std::string& text, Duration elapsed);
  // Takes the table away.
  void Clear();

 private:
  std::ostream& out_;
  report::Style style_;
  std::unordered_map<model::ObjectKey, std::string> told_;
  std::string drawn_;
};

// Each object that is not plainly done, or with `all` each one, and then a line for the whole.
void WriteText(std::ostream& out, const Outcome& outcome, report::Style style, bool all);
// What `kubectl wait` writes to standard output, and the lines that it ends with on standard error.
void WriteAsKubectl(std::ostream& out, std::ostream& err, const Outcome& outcome);
Json ToJson(const Outcome& outcome);
void WriteJunit(std::ostream& out, const Outcome& outcome,
                const std::optional<report::Origin>& origin);

}  // namespace truestatus::wait
