#include "verify/inquiry.h"

#include <algorithm>

#include "base/text.h"
#include "model/node.h"
#include "verify/affects.h"
#include "verify/causes.h"

namespace truestatus::verify {
namespace {

// The annotation lists rules, as globs with commas between; "true" stands for all.
bool IgnoredByAnnotation(const Finding& finding, const model::Meta* meta) {
  if (meta == nullptr) return false;
  const std::vector<std::string_view> globs =
      Split(meta->annotations[model::annotation::kIgnore], ',');
  return std::ranges::any_of(globs, [&](std::string_view glob) {
    return Trim(glob) == "true" ||
           Ignore{std::string(Trim(glob))}.Covers(finding.rule, finding.object.key);
  });
}

}  // namespace

void Inquiry::Begin(model::Kind kind, const model::Meta& meta) {
  result_.objects.push_back({.object = {{kind, meta.ns, meta.name}, meta.uid}});
}

void Inquiry::Compared(const Field& field) {
  if (keeps_compared()) result_.objects.back().compared.push_back(field);
}

model::Extent Inquiry::CoverageOf(model::Kind kind) const {
  return cluster().coverage.Of(kind, subject().key.ns.view());
}

void Inquiry::Lacks(model::Kind kind) {
  result_.objects.back().gaps.push_back(cluster().coverage.GapIn(kind, subject().key.ns.view()));
}

void Inquiry::Note(model::Gap gap) { result_.objects.back().gaps.push_back(std::move(gap)); }

void Inquiry::CannotTell(model::Gap gap) {
  Note(std::move(gap));
  result_.objects.back().verdict = Verdict::kUnknown;
}

void Inquiry::CannotTellWithout(model::Kind kind) {
  CannotTell(cluster().coverage.GapIn(kind, subject().key.ns.view()));
}

void Inquiry::Report(Finding finding, Dating dating) {
  finding.object = subject();
  if (finding.cause) finding.advice = finding.cause->remedy;
  // A controller manager that has just started has yet to look at everything.
  const model::Lease* lease = context_.controller_manager;
  if (lease != nullptr && IsControllersFault(finding) && context_.IsFresh(lease->acquired)) {
    dating.since = std::max(dating.since, lease->acquired);
  }
  dating.dated = dating.dated && dating.since;
  if (dating.since) dating.since = std::min<model::Stamp>(dating.since, now());
  finding.since = dating.dated ? dating.since.optional() : std::nullopt;
  findings_.push_back(std::move(finding));
  pending_.push_back({result_.objects.size() - 1, dating});
}

void Inquiry::WakeAt(model::Stamp time) {
  if (time > now()) {
    result_.changes_at = std::min(time.time(), result_.changes_at.value_or(time.time()));
  }
}

void Inquiry::Decide(Finding& finding, Dating dating, std::optional<Time> seen_since,
                     const Sightings* sightings) {
  const Options& options = context_.options;
  if (dating.contradiction) {
    finding.since = finding.since.value_or(seen_since.value_or(now()));
    finding.verdict = Verdict::kWrong;
    return;
  }
  if (seen_since) {
    dating.since = *seen_since;
    dating.dated = true;
    // A controller manager that takes over before the time is up gets all of it again.
    if (IsControllersFault(finding)) {
      dating.allowance += sightings->TakeoverDelay(*seen_since, options.grace + dating.allowance);
    }
  }
  const Seconds wait = options.grace + dating.allowance;
  const model::Stamp settled = dating.since.After(std::min(wait, dating.longest_settling));
  const model::Stamp due = dating.since.After(wait + dating.resync);
  WakeAt(settled);
  WakeAt(due);
  if (settled > now() && options.now_source == NowSource::kNewestEvent) {
    finding.verdict = Verdict::kSuspect;
    finding.advice = "The dump does not say when it was taken; give that time with --now.";
  } else if (settled > now()) {
    finding.verdict = Verdict::kSettling;
  } else {
    finding.outlasts_check = due > now() || dating.unproven;
    finding.verdict = dating.dated && !finding.outlasts_check ? Verdict::kWrong : Verdict::kSuspect;
  }
  finding.since = finding.verdict == Verdict::kSuspect ? std::nullopt : dating.since.optional();
}

bool Inquiry::IsIgnored(const Finding& finding, const model::ObjectKey& unit) const {
  const auto covers = [&](const Ignore& ignore) {
    return ignore.Covers(finding.rule, finding.object.key) || ignore.Covers(finding.rule, unit);
  };
  return std::ranges::any_of(context_.options.ignores, covers) ||
         IgnoredByAnnotation(finding, cluster().FindMeta(finding.object.key)) ||
         IgnoredByAnnotation(finding, cluster().FindMeta(unit));
}

UnitResult Inquiry::Close(const model::ObjectKey& unit, Sightings* sightings) && {
  std::vector<Time> seen_since;
  if (sightings != nullptr) {
    const model::Lease* lease = context_.controller_manager;
    if (lease != nullptr && lease->acquired) sightings->RecordTakeover(lease->acquired.time());
    seen_since = sightings->Record(unit, findings_, now(), !context_.options.watched);
  }
  for (size_t at = 0; at < findings_.size(); ++at) {
    Finding& finding = findings_[at];
    Judgement& judgement = result_.objects[pending_[at].judgement];
    if (IsIgnored(finding, unit)) {
      ++judgement.ignored;
      continue;
    }
    Decide(finding, pending_[at].dating,
           sightings != nullptr ? std::optional(seen_since[at]) : std::nullopt, sightings);
    WakeAt(AttachCause(finding, unit, context_));
    std::ranges::move(FindAffected(finding, context_), std::back_inserter(finding.affects));
    judgement.verdict = std::max(judgement.verdict, finding.verdict);
    judgement.findings.push_back(std::move(finding));
  }
  return std::move(result_);
}

}  // namespace truestatus::verify
