#pragma once

#include <iosfwd>
#include <set>
#include <span>
#include <string>

#include "base/error.h"
#include "report/text.h"
#include "rollout/decide.h"

namespace truestatus::rollout {

struct Console {
  std::ostream& out;         // Gets only what kubectl would print there.
  std::ostream& err;         // Gets all that we add.
  report::TextOptions text;  // For `err`.
};

// Tells of one rollout, and does not repeat itself.
class Narrator {
 public:
  Narrator(const Console& console, model::ObjectKey workload)
      : console_(console), workload_(std::move(workload)) {}

  // One of kubectl's lines, on standard output.
  void Stock(std::string_view line) const;

  // Each hold that was not among the last ones.
  void Waiting(std::span<const Hold> holds);
  void Split(const Assessment& assessment, Seconds grace);
  void Paused();
  void Unverified(const model::Gap& gap);
  void Caches(std::span<const model::StaleCache> stale, const std::string& caveat);
  void Restored(const model::StaleCache& proof) const;
  void Findings(std::span<const verify::Finding> wrong, Time now);
  void Overruled(std::span<const verify::Finding> wrong);
  void Synced(const Result<>& synced);
  void Unread() const;
  void Explanation(const explain::Explanation& explanation) const;

 private:
  void Say(std::string_view tag, report::Tone tone, std::string_view text) const;
  void SayOnce(std::string_view tag, report::Tone tone, const std::string& text);

  const Console& console_;
  model::ObjectKey workload_;
  std::set<std::string> said_;
  std::set<std::string> holds_;
  bool failing_ = false;
};

}  // namespace truestatus::rollout
