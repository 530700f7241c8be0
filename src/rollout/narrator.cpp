#include "rollout/narrator.h"

#include <fmt/core.h>

#include <ostream>

#include "base/text.h"
#include "explain/output.h"
#include "report/words.h"
#include "report/wrap.h"
#include "verify/causes.h"

namespace truestatus::rollout {
namespace {

using report::Tone;

constexpr size_t kLongestLine = 500;
constexpr size_t kMostAtOnce = 5;

}  // namespace

void Narrator::Stock(std::string_view line) const {
  console_.out << Printable(line) << '\n' << std::flush;
}

void Narrator::Say(std::string_view tag, Tone tone, std::string_view text) const {
  const report::Style& style = console_.text.style;
  console_.err << fmt::format("{} {}\n", style(tone, tag),
                              style(Tone::kPlain, report::Shorten(text, kLongestLine)));
}

void Narrator::SayOnce(std::string_view tag, Tone tone, const std::string& text) {
  if (said_.insert(text).second) Say(tag, tone, text);
}

void Narrator::Waiting(std::span<const Hold> holds) {
  std::set<std::string> now;
  size_t told = 0;
  for (const Hold& hold : holds) {
    const std::string key = hold.who + hold.reason.summary;
    const bool news = !holds_.contains(key);
    if (news && ++told > kMostAtOnce) continue;  // Its turn comes next time.
    if (news) Say("  waiting for", Tone::kQuiet, hold.str());
    now.insert(key);
  }
  holds_ = std::move(now);
}

void Narrator::Split(const Assessment& assessment, Seconds grace) {
  if (assessment.pods_done()) {
    SayOnce("note:", Tone::kCaution,
            fmt::format("the pods of {} are done, but its status does not say so; it is taken for "
                        "stuck once that has lasted {}",
                        workload_.str(), FormatAge(grace)));
  } else {
    SayOnce("warning:", Tone::kCaution,
            fmt::format("the status of {} says that its rollout is done, but its pods are not",
                        workload_.str()));
  }
}

void Narrator::Paused() {
  SayOnce(
      "note:", Tone::kCaution,
      fmt::format("{0} is paused, and waits for 'kubectl rollout resume {0}'", workload_.str()));
}

void Narrator::Unverified(const model::Gap& gap) {
  SayOnce(
      "warning:", Tone::kCaution,
      fmt::format("could not verify {} against its pods, so its status is taken at its word: {}",
                  workload_.str(), report::GapTexts(std::array{gap}).front()));
}

void Narrator::Caches(std::span<const model::StaleCache> stale, const std::string& caveat) {
  const std::string lead = fmt::format("the spec of {} stays unobserved", workload_.str());
  const std::string otherwise =
      caveat.empty()
          ? ", though no stale watch cache was found; the controller manager may be stopped or busy"
          : ". " + caveat;
  if (stale.empty()) SayOnce("note:", Tone::kCaution, lead + otherwise);
  for (const model::StaleCache& cache : stale) {
    if (!said_.insert(cache.server + cache.resource).second) continue;
    Say("warning:", Tone::kBad, fmt::format("{}: {}", lead, report::StaleCacheText(cache)));
    Say("next:", Tone::kQuiet,
        fmt::format("a controller that reads through {} is blind; restart that API server",
                    cache.server));
  }
}

void Narrator::Restored(const model::StaleCache& proof) const {
  Say("warning:", Tone::kBad,
      report::StaleCacheText(proof) + ". " + report::StaleCacheProof(proof));
  Say("next:", Tone::kQuiet, verify::kRestoreRemedy);
}

void Narrator::Findings(std::span<const verify::Finding> wrong, Time now) {
  size_t told = 0;
  for (const verify::Finding& finding : wrong) {
    const std::string key = fmt::format("{} {} {}", finding.rule, finding.object.key.str(),
                                        finding.cause ? verify::Name(finding.cause->kind) : "");
    if (!said_.insert(key).second || ++told > kMostAtOnce) continue;
    report::WriteFinding(console_.err, finding, now, console_.text);
  }
}

void Narrator::Overruled(std::span<const verify::Finding> wrong) {
  for (const verify::Finding& finding : wrong) {
    if (!IsAboutCounts(finding)) continue;
    std::vector<std::string> fields;
    for (const verify::Field& field : finding.fields) fields.push_back(report::FieldText(field));
    Say("warning:", Tone::kCaution,
        fmt::format("the pods are done, but the status of {} is stuck: {}",
                    finding.object.key.str(), Join(fields, "; ")));
    const std::optional<report::Origin>& origin = console_.text.origin;
    const std::string command = origin ? report::NextCommand(finding, *origin) : "";
    Say("repair:", Tone::kQuiet, command.empty() ? finding.advice : command);
  }
}

void Narrator::Synced(const Result<>& synced) {
  if (synced) {
    if (std::exchange(failing_, false)) Say("note:", Tone::kQuiet, "the cluster can be read again");
  } else if (synced.error().code != ErrorCode::kCancelled && !std::exchange(failing_, true)) {
    Say("warning:", Tone::kCaution, synced.error().line() + "; trying again");
  }
}

void Narrator::Unread() const {
  Say("warning:", Tone::kCaution,
      fmt::format("cannot tell how far {} has come: its pods and nodes could not be read in time",
                  workload_.str()));
}

void Narrator::Explanation(const explain::Explanation& explanation) const {
  console_.err << '\n';
  explain::WriteText(console_.err, explanation, console_.text);
  console_.err << '\n';
}

}  // namespace truestatus::rollout
