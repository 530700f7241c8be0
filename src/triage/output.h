#pragma once

#include <iosfwd>
#include <optional>
#include <string>
#include <vector>

#include "base/json_fwd.h"
#include "report/text.h"
#include "triage/summary.h"

namespace truestatus::triage {

// A Summary, with what its every form says beside it.
struct View {
  const Summary& summary;
  const model::Cluster& cluster;
  const verify::Report& report;
  std::optional<report::Origin> origin;

  std::string Headline() const;  // "4 things are unwell in shop, from 3 causes."
  std::string Name(const model::ObjectKey& key) const;
  std::string Name(const Thing& thing) const;
  std::string Title(const Cause& cause) const;
  std::string Age(const Cause& cause) const;
  std::string Command(const Cause& cause) const;
  // What is under way, what is well, and what is not known.
  std::vector<std::string> Closing() const;
};

// About a screen, unless `expand`.
void WriteText(std::ostream& out, const View& view, const report::TextOptions& options,
               bool expand);

// The JSON of docs/explain.md. A field may be added, but never changed or removed.
Json ToJson(const View& view);

void WriteHtml(std::ostream& out, const View& view);

}  // namespace truestatus::triage
