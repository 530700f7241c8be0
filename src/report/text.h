#pragma once

#include <iosfwd>
#include <optional>
#include <string>

#include "report/style.h"
#include "verify/report.h"

namespace truestatus::report {

// The live cluster that a report is about, and how a suggested command must name it.
struct Origin {
  std::string program;  // "truestatus", "kubectl truestatus"
  std::string flags;    // Quoted for a shell: "--context prod". May be empty.
  std::string context;  // Empty in a pod, or with --server alone.
  std::string server;   // Without any user or password.
  // The report is only a part of a fleet's, which names the cluster and has the document's frame.
  bool one_of_many = false;

  std::string Name() const;  // "context prod (https://10.0.0.1:6443)"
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

// "Checked in context prod (https://10.0.0.1:6443).", unless it is a dump or one of many.
void WriteOrigin(std::ostream& out, const TextOptions& options);

// Stays within a few screens, however much is wrong.
void WriteText(std::ostream& out, const verify::Report& report, const TextOptions& options);

}  // namespace truestatus::report
