#include "verify/tally.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "verify/rules.h"

namespace truestatus::verify {
namespace {

using status::Share;

bool Differs(const Tally& tally) { return tally.reported && *tally.reported != tally.actual; }

// When this pod last entered the count or left it, at the latest.
model::Stamp WitnessDate(const Share& share, std::optional<status::Counter> counter,
                         const Inquiry& inquiry) {
  const bool by_clock =
      counter.value_or(status::kAvailable) == status::kAvailable && share.in(status::kAvailable);
  return std::max(inquiry.LastWrite(share.pod->meta),
                  by_clock ? share.available_at : model::Stamp());
}

// A count of 2 has been too low since the third-oldest pod entered it, however young the fourth.
// One that is 2 too high has been so since the second-newest left it.
model::Stamp DateOfCount(const Tally& tally, std::span<const Share> pods, const Inquiry& inquiry) {
  const int64_t excess = int64_t{tally.reported.value_or(0)} - tally.actual;
  std::vector<model::Stamp> newest_first;
  for (const Share& share : pods) {
    if (!tally.counter || share.in(*tally.counter) == (excess < 0)) {
      newest_first.push_back(WitnessDate(share, tally.counter, inquiry));
    }
  }
  std::ranges::sort(newest_first, std::greater());
  const auto rank = tally.counter ? static_cast<size_t>(std::abs(excess)) - 1 : 0;
  if (rank < newest_first.size()) return newest_first[rank];
  return excess < 0 && !newest_first.empty() ? newest_first.back() : model::Stamp();
}

// Whether a change that leaves no date behind can explain the miscount.
bool HasUndatedExplanation(const Tally& tally, const Headcount& headcount, bool owner_is_newest,
                           const Inquiry& inquiry) {
  const bool too_high = tally.reported > tally.actual;
  // A terminating pod vanishes without a trace.
  if (tally.counter == status::kTerminating) return too_high;
  // The status may be of a scaling down that the pods beside it do not show yet.
  if (headcount.reported < headcount.actual) {
    return owner_is_newest && headcount.reported == headcount.wanted;
  }
  if (headcount.reported == headcount.actual || (tally.counter && !too_high)) return false;
  // A child that was deleted a moment ago would leave its owner short.
  return inquiry.CoverageOf(headcount.kind) != model::Extent::kProven ||
         headcount.actual != headcount.wanted;
}

std::string_view Adjective(status::Counter counter) {
  switch (counter) {
    case status::kLabeled:
      return "fully labelled";
    case status::kReady:
      return "ready";
    case status::kAvailable:
      return "available";
    case status::kUpdated:
      return "of the newest revision";
    case status::kCurrent:
      return "of the current revision";
    case status::kTerminating:
      return "terminating";
    case status::kMisscheduled:
      return "misscheduled";
    case status::kTotal:
      break;
  }
  return "counted";
}

std::string CountEvidence(status::Counter counter, std::span<const Share> pods) {
  std::vector<std::string> names;
  for (const Share& share : pods) {
    if (share.in(counter)) names.push_back(share.pod->meta.name.str());
  }
  std::ranges::sort(names);
  const std::string_view adjective = Adjective(counter);
  if (pods.empty()) return "it has no pods";
  if (counter == status::kTotal) {
    return names.empty() ? "none of its pods counts"
                         : fmt::format("it should count {}", NameSome(names));
  }
  if (names.empty()) return fmt::format("none of its pods is {}", adjective);
  if (pods.size() == 1) return fmt::format("its pod {} is {}", names.front(), adjective);
  const std::string how_many = names.size() < pods.size()
                                   ? fmt::format("{} of its {}", names.size(), pods.size())
                               : pods.size() == 2 ? "both its"
                                                  : fmt::format("all {} of its", pods.size());
  return fmt::format("{} pods {} {}: {}", how_many, names.size() > 1 ? "are" : "is", adjective,
                     NameSome(names));
}

std::string AvailabilityEvidence(std::span<const Share> pods, Time now) {
  model::Stamp newest;
  for (const Share& share : pods) {
    if (share.in(status::kAvailable)) newest = std::max(newest, share.available_at);
  }
  if (!newest) return "";
  return fmt::format("the last of them passed minReadySeconds {} ago",
                     FormatAge(now - newest.time()));
}

// "status.conditions[Available].status" is "Available", and "status.replicas" is "replicas".
std::string_view ShortName(std::string_view path) {
  if (const size_t open = path.find('['); open != std::string_view::npos) {
    return path.substr(open + 1, path.find(']') - open - 1);
  }
  return path.substr(path.rfind('.') + 1);
}

}  // namespace

Field Tally::AsField() const {
  const auto value = [&](int32_t number) -> Value {
    if (is_condition) return std::string(model::Name(model::TruthOf(number != 0)));
    return int64_t{number};
  };
  return {std::string(path), value(reported.value_or(0)), value(actual)};
}

Tally ConditionTally(std::string_view path, const model::Condition& reported, bool actual) {
  Tally tally{.path = path, .actual = actual ? 1 : 0, .is_condition = true};
  if (reported.status != model::Truth::kAbsent) tally.reported = reported.holds() ? 1 : 0;
  return tally;
}

Tallies FindMiscounts(const Retally& retally, Inquiry& inquiry) {
  const Tallies tallies = retally(inquiry.facts());
  for (const Tally& tally : tallies) {
    if (inquiry.keeps_compared() && tally.reported) inquiry.Compared(tally.AsField());
  }
  if (std::ranges::none_of(tallies, Differs)) return {};

  const Context& context = inquiry.context();
  const std::array others{retally(inquiry.facts(status::View::kCorrected)),
                          retally(context.FactsAt(context.latest_now, status::View::kReported))};
  Tallies miscounts;
  for (size_t at = 0; at < tallies.size(); ++at) {
    const auto [least, most] =
        std::minmax({tallies[at].actual, others[0][at].actual, others[1][at].actual});
    const Tally& tally = tallies[at];
    if (!Differs(tally)) continue;
    const bool excused = least <= tally.reported && tally.reported <= most;
    if (!excused) miscounts.push_back(tally);
    if (excused || (tally.counter == status::kAvailable && tally.reported > most))
      inquiry.WakeSoon();
  }
  return miscounts;
}

bool HasChildren(const Headcount& headcount, Inquiry& inquiry) {
  const model::Extent extent = inquiry.CoverageOf(headcount.kind);
  const bool vouched = headcount.actual == headcount.reported && !headcount.none_in_input;
  const bool usable =
      extent == model::Extent::kProven || vouched ||
      (extent == model::Extent::kAssumed && (!headcount.none_in_input || headcount.reported == 0));
  if (!usable) inquiry.CannotTellWithout(headcount.kind);
  return usable;
}

model::Stamp LastChangeAmong(std::span<const Share> pods, const Inquiry& inquiry) {
  model::Stamp newest;
  for (const Share& share : pods) newest = std::max(newest, WitnessDate(share, {}, inquiry));
  return newest;
}

Dating DateMiscounts(const Tallies& miscounts, std::span<const Share> pods,
                     const model::Meta& owner, const Headcount& headcount, const Inquiry& inquiry) {
  const bool owner_is_newest = std::ranges::all_of(pods, [&](const Share& share) {
    return share.pod->meta.resource_version < owner.resource_version;
  });
  const model::Stamp written = inquiry.LastWrite(owner);
  std::optional<model::Stamp> oldest;
  for (const Tally& tally : miscounts) {
    if (HasUndatedExplanation(tally, headcount, owner_is_newest, inquiry)) continue;
    const model::Stamp date = std::max(written, DateOfCount(tally, pods, inquiry));
    oldest = std::min(date, oldest.value_or(date));
  }
  if (oldest) return {*oldest};
  return {std::max(written, LastChangeAmong(pods, inquiry)), false};
}

void AddField(Finding& finding, Field field) {
  if (finding.fields.empty()) {
    finding.summary = fmt::format("says {}={}, but it should be {}", ShortName(field.path),
                                  ToText(field.reported), ToText(field.actual));
  }
  finding.fields.push_back(std::move(field));
}

void AddEvidence(Finding& finding, std::string sentence) {
  if (!sentence.empty() && std::ranges::count(finding.evidence, sentence) == 0) {
    finding.evidence.push_back(std::move(sentence));
  }
}

Finding DescribeMiscounts(std::string_view rule, const Tallies& miscounts,
                          std::span<const Share> pods, const Inquiry& inquiry) {
  Finding finding{.rule = rule, .blame = {ControllerOf(inquiry.subject().key.kind)}};
  finding.advice =
      "Any annotation on it (a nudge, as `truestatus repair` makes) has its controller count "
      "again. No pod needs to restart.";
  for (const Tally& tally : miscounts) {
    AddField(finding, tally.AsField());
    if (!tally.counter || finding.evidence.size() >= 2) continue;
    AddEvidence(finding, CountEvidence(*tally.counter, pods));
    if (tally.counter == status::kAvailable)
      AddEvidence(finding, AvailabilityEvidence(pods, inquiry.now()));
  }
  return finding;
}

std::string ControllerOf(model::Kind kind) { return model::DescriptorOf(kind).controller; }

void DoubtAvailability(std::string_view rule, model::Stamp changes_at, Inquiry& inquiry,
                       const Retally& retally) {
  const Context& context = inquiry.context();
  // Leases are renewed every few seconds, so a dump that has them shows its own time.
  if (context.options.now_source != NowSource::kNewestEvent || !changes_at ||
      context.IsFresh(inquiry.cluster().newest_renewal())) {
    return;
  }
  const Tallies later = retally(context.FactsAt(context.latest_now, status::View::kReported));
  for (const Tally& tally : later) {
    if (tally.counter != status::kAvailable || !Differs(tally)) continue;
    Finding finding = DescribeMiscounts(rule, {tally}, {}, inquiry);
    finding.summary =
        fmt::format("says {}={}, which may be out of date", ShortName(tally.path), *tally.reported);
    finding.evidence = {
        fmt::format("that is right only if the dump was taken before {}, when a pod "
                    "passes minReadySeconds",
                    FormatTime(changes_at.time()))};
    inquiry.Report(std::move(finding), {inquiry.now(), false});
  }
}

bool CheckObserved(const model::Meta& meta, int32_t observed, Inquiry& inquiry,
                   std::optional<Cause> cause) {
  if (meta.generation == 0) return true;
  if (!inquiry.keeps_compared() && observed == meta.generation) return true;
  Field field{"status.observedGeneration", int64_t{observed}, int64_t{meta.generation}};
  inquiry.Compared(field);
  if (observed == meta.generation || meta.deleting()) return observed >= meta.generation;

  // Only the first spec is dated by the object's creation.
  const Dating dating{inquiry.LastWrite(meta), meta.spec_written || meta.generation == 1};
  // One object on its own, fresh by its own clock, is how anything looks just after a change.
  if (inquiry.context().options.now_source == NowSource::kNewestEvent &&
      inquiry.CoverageOf(model::Pod::kKind) == model::Extent::kAbsent &&
      inquiry.context().IsFresh(dating.since)) {
    return false;
  }
  const bool behind = observed < meta.generation;
  inquiry.Report(
      {.rule = rule::kSpecNotObserved,
       .summary = behind ? "has a new spec that its controller has not taken up"
                         : "claims to have observed a spec that it does not have yet",
       .fields = {std::move(field)},
       .blame = {ControllerOf(inquiry.subject().key.kind)},
       .evidence = {fmt::format("its spec is generation {}, and its status is of generation {}",
                                meta.generation, observed)},
       .cause = std::move(cause),
       .advice = std::string(kUnobservedAdvice)},
      dating);
  return !behind;
}

}  // namespace truestatus::verify
