#include "report/words.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>
#include <map>
#include <tuple>

#include "base/text.h"

namespace truestatus::report {
namespace {

using verify::Verdict;

std::string PluralOf(std::string_view kind) {
  if (kind.ends_with("Class")) return std::string(kind) + "es";
  return std::string(kind) + (kind.find('.') != std::string_view::npos ? " objects"
                              : kind.ends_with('s')                    ? ""
                                                                       : "s");
}

// `what` is "Pods and Jobs in shop".
std::string GapText(std::string_view reason, const std::string& what, const std::string& detail) {
  const std::string why = detail.empty() ? "" : " (" + detail + ")";
  if (what.empty()) {
    return reason == "unreadable" ? "a file could not be read" + why
                                  : (detail.empty() ? std::string(reason) : detail);
  }
  if (reason == "forbidden") return "you may not list " + what;
  if (reason == "unreadable") return fmt::format("the {} could not be read{}", what, why);
  if (reason == "failed") return fmt::format("listing {} failed{}", what, why);
  if (reason == "not-served") return "the API server does not serve " + what;
  if (reason == "not-listed") return fmt::format("the input has no {}{}", what, why);
  if (reason == "partial") return fmt::format("the input may hold only some {}{}", what, why);
  if (reason == "redacted") return fmt::format("some {} were redacted{}", what, why);
  if (reason == "foreign") return fmt::format("another controller manages some {}{}", what, why);
  return fmt::format("{}: {}{}", what, reason, why);
}

std::string Whereabouts(std::vector<std::string> namespaces) {
  std::ranges::sort(namespaces);
  namespaces.erase(std::unique(namespaces.begin(), namespaces.end()), namespaces.end());
  return namespaces.front().empty() ? "" : " in " + NameSome(namespaces);
}

std::string UnjudgedText(const std::map<std::string, size_t>& by_kind, size_t most_kinds) {
  std::vector<std::pair<std::string, size_t>> sorted(by_kind.begin(), by_kind.end());
  std::ranges::stable_sort(sorted, std::greater(), [](const auto& entry) { return entry.second; });
  std::vector<std::string> counts;
  for (const auto& [kind, count] : sorted) counts.push_back(fmt::format("{} {}", count, kind));
  return "no rule judges the status of " + NameSome(counts, most_kinds);
}

bool ShowsDetail(const model::Gap& gap) {
  return gap.kind.empty() || (gap.reason != "forbidden" && gap.reason != "not-served");
}

}  // namespace

std::string Subject(const model::ObjectKey& key) {
  return key.ns.empty() ? key.str() : key.str() + " in " + key.ns.str();
}

std::string Statement(const verify::Finding& finding) {
  return Subject(finding.object.key) + " " + finding.summary;
}

std::string AgeText(const verify::Finding& finding, Time now) {
  return finding.since && *finding.since < now ? "for " + FormatAge(now - *finding.since) : "";
}

std::string AgesAsOf(Time newest_event) {
  return fmt::format("Ages are as of {}, the dump's newest event; --now sets another time.",
                     FormatTime(newest_event));
}

std::string Sentence(std::string_view text) {
  if (text.empty()) return "";
  // The first word may be an object's name, in which case matters.
  constexpr std::array<std::string_view, 15> kOpeners{"a",     "all",  "an",  "another", "both",
                                                      "every", "it",   "its", "listing", "no",
                                                      "none",  "some", "the", "there",   "you"};
  std::string sentence(text);
  if (std::ranges::count(kOpeners, text.substr(0, text.find(' '))) > 0) {
    sentence.front() = static_cast<char>(std::toupper(sentence.front()));
  }
  if (!sentence.ends_with('.')) sentence += '.';
  return sentence;
}

std::string BlameText(const verify::Blame& blame) {
  const std::string_view preposition = blame.component == "kube-apiserver" ? " at " : " on ";
  return fmt::format("the {}{}{}", blame.component, blame.instance.empty() ? "" : preposition,
                     blame.instance);
}

std::string FieldText(const verify::Field& field) {
  return fmt::format("{} is {}, should be {}", field.path, verify::ToText(field.reported),
                     verify::ToText(field.actual));
}

std::string StaleCacheText(const model::StaleCache& cache) {
  if (cache.staleness == model::Staleness::kAhead) {
    return fmt::format("API server {} has a cache of {} that is ahead of etcd", cache.server,
                       cache.resource);
  }
  std::string text = cache.staleness == model::Staleness::kHole
                         ? fmt::format("API server {} has lost an event from its cache of {}",
                                       cache.server, cache.resource)
                         : fmt::format("API server {} has a {} cache of {}", cache.server,
                                       Name(cache.staleness), cache.resource);
  if (cache.least_lag > Seconds(0)) text += ", at least " + FormatAge(cache.least_lag) + " behind";
  return text;
}

std::string StaleCacheProof(const model::StaleCache& cache) {
  if (cache.witness.empty()) {
    return fmt::format(
        "It is at version {}, but etcd {}.", cache.cached_version,
        cache.true_version.empty() ? "has not come so far" : "is only at " + cache.true_version);
  }
  if (cache.cached_version.empty()) {
    return fmt::format("It lacks {}, which etcd has at version {}.", cache.witness,
                       cache.true_version);
  }
  return fmt::format("It serves {} at version {}, but etcd has {}.", cache.witness,
                     cache.cached_version,
                     cache.true_version.empty() ? "deleted it" : cache.true_version);
}

std::vector<std::string> GapTexts(std::span<const model::Gap> gaps, size_t most_kinds) {
  using Key = std::tuple<std::string, std::string, std::string>;
  std::map<Key, std::vector<std::string>> namespaces;  // By reason, detail and kind.
  std::map<std::string, size_t> unjudged;              // By kind.
  for (const model::Gap& gap : gaps) {
    if (gap.reason == "not-judged") {
      unjudged[gap.kind] += gap.count;
      continue;
    }
    namespaces[{gap.reason, ShowsDetail(gap) ? gap.detail : "", gap.kind}].push_back(gap.ns);
  }
  std::map<Key, std::vector<std::string>> kinds;  // By reason, detail and whereabouts.
  for (const auto& [key, places] : namespaces) {
    const auto& [reason, detail, kind] = key;
    auto& alike = kinds[{reason, detail, kind.empty() ? "" : Whereabouts(places)}];
    if (!kind.empty()) alike.push_back(PluralOf(kind));
  }
  std::vector<std::string> texts;
  for (const auto& [key, plurals] : kinds) {
    const auto& [reason, detail, where] = key;
    texts.push_back(GapText(reason, NameSome(plurals, model::AllKinds().size()) + where, detail));
  }
  if (!unjudged.empty()) texts.insert(texts.begin(), UnjudgedText(unjudged, most_kinds));
  return texts;
}

std::string Tally(const verify::Report& report) {
  std::vector<std::string> parts;
  const auto add = [&](size_t count, std::string_view label) {
    if (count > 0) parts.push_back(fmt::format("{} {}", count, label));
  };
  for (const Verdict verdict :
       {Verdict::kWrong, Verdict::kSuspect, Verdict::kSettling, Verdict::kOk}) {
    add(report.count(verdict), Name(verdict));
  }
  add(report.count(Verdict::kUnknown), "not checked");
  add(report.ignored, "ignored");
  return Join(parts, ", ");
}

std::vector<std::string> Caveats(const verify::Report& report) {
  const auto some_are = [&](Verdict verdict) {
    return std::ranges::count(report.findings, verdict, &verify::Finding::verdict) > 0;
  };
  std::vector<std::string> caveats;
  if (some_are(Verdict::kSuspect)) {
    caveats.emplace_back(
        std::ranges::any_of(report.findings, &verify::Finding::outlasts_check)
            ? "Suspect: it disagrees, but Kubernetes may yet mend it, or have a reason that does "
              "not show."
            : "Suspect: it disagrees, but the input cannot show since when, or may be partial.");
  }
  if (some_are(Verdict::kSettling)) {
    caveats.emplace_back(
        "Settling: it disagrees, but for less than the grace, as is normal after a change.");
  }
  if (!caveats.empty() && report.now_source == verify::NowSource::kNewestEvent) {
    caveats.push_back(
        fmt::format("Judged as of the dump's last event, {}. If it was taken later, pass --now.",
                    FormatTime(report.now)));
  }
  return caveats;
}

}  // namespace truestatus::report
