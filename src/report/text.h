#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "report/style.h"
#include "verify/report.h"

namespace truestatus::report {

// The live cluster that a report is about, as a suggested command must name it.
struct Origin {
  std::string program;  // "truestatus", "kubectl truestatus"
  std::string flags;    // Quoted for a shell: "--context prod". May be empty.
};

struct TextOptions {
  Style style;
  std::optional<Origin> origin;  // Empty for a dump, which gets advice but no command.
  size_t width = 100;
};

// The command that plans the repair of a finding, or "" if none can mend it.
std::string NextCommand(const verify::Finding& finding, const Origin& origin);

// One finding, as `check` shows it.
void WriteFinding(std::ostream& out, const verify::Finding& finding, Time now,
                  const TextOptions& options);

// Stays within a few screens, however much is wrong.
void WriteText(std::ostream& out, const verify::Report& report, const TextOptions& options);

}  // namespace truestatus::report
