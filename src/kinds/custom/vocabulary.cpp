#include "kinds/custom/vocabulary.h"

#include <algorithm>
#include <cctype>

#include "base/text.h"

namespace truestatus::kinds {
namespace {

constexpr std::string_view kGoodWords =
    "accepted active admitted applied approved attached available bound complete completed "
    "compliant configured connected created current deployed done established exists finished "
    "green healthy initialized installed issued live normal ok online operational passed "
    "programmed promoted provisioned published ready reconciled registered resolved running "
    "satisfied serving stable started succeed succeeded success successful successfully sync "
    "synced synchronized up updated valid validated verified";
constexpr std::string_view kBusyWords =
    "await backoff init initial partial partially progress queued requested retry scheduled "
    "submitted unknown wait yellow";
constexpr std::string_view kPausedWords =
    "disabled halted hibernated hibernating hibernation ignored inactive paused shutdown stopped "
    "suspend suspended";
constexpr std::string_view kBadWords =
    "abort aborted bad broken canceled cancelled cannot conflict conflicted crash crashed crashing "
    "critical degraded denied err errored erroring error errors exceeded exception expired fail "
    "failed failing fails failure failures fatal faulted forbidden invalid lost misconfigured "
    "noncompliant red refused rejected stalled terminal timeout unable unauthorized unhealthy "
    "unrecoverable unsuccessful unsupported violation violations";
// They end as if they were under way.
constexpr std::string_view kNouns =
    "alerting autoscaling billing binding logging mapping monitoring networking peering routing "
    "setting string thing tracing";

Sense SenseOfWord(std::string_view word) {
  if (IsIn(word, kBadWords)) return Sense::kBad;
  if (IsIn(word, kPausedWords)) return Sense::kPaused;
  if (IsIn(word, kGoodWords)) return Sense::kGood;
  if (IsIn(word, kBusyWords) || (word.ends_with("ing") && !IsIn(word, kNouns))) {
    return word == "missing" ? Sense::kLacking : Sense::kBusy;
  }
  const bool opposite = (word.starts_with("un") && IsIn(word.substr(2), kGoodWords)) ||
                        IsIn(word, "disconnected down incomplete offline outdated unreachable");
  return opposite ? Sense::kLacking : Sense::kNone;
}

}  // namespace

bool IsIn(std::string_view word, std::string_view list) {
  for (size_t at = list.find(word); !word.empty() && at != std::string_view::npos;
       at = list.find(word, at + 1)) {
    const size_t end = at + word.size();
    if ((at == 0 || list[at - 1] == ' ') && (end == list.size() || list[end] == ' ')) return true;
  }
  return false;
}

std::vector<std::string> SplitWords(std::string_view text) {
  const auto upper = [&](size_t at) {
    return at < text.size() && text[at] >= 'A' && text[at] <= 'Z';
  };
  const auto lower = [&](size_t at) {
    return at < text.size() && text[at] >= 'a' && text[at] <= 'z';
  };
  std::vector<std::string> words;
  for (size_t at = 0; at < text.size(); ++at) {
    if (!upper(at) && !lower(at)) continue;
    const bool goes_on =
        at > 0 && (upper(at - 1) ? !upper(at) || !lower(at + 1) : lower(at - 1) && lower(at));
    if (!goes_on) words.emplace_back();
    words.back() += static_cast<char>(std::tolower(text[at]));
  }
  return words;
}

Sense SenseOf(std::string_view text) {
  constexpr size_t kLongestRead = 200;
  Sense sense = Lowercase(text) == "new" ? Sense::kBusy : Sense::kNone;
  std::string negation;
  for (const std::string& word : SplitWords(text.substr(0, kLongestRead))) {
    if (IsIn(word, "no non not out without")) {
      negation = word;
      continue;
    }
    Sense one = SenseOfWord(negation == "non" && word == "compliant" ? "noncompliant" : word);
    if (!negation.empty() && one == Sense::kNone && word != "found") continue;
    if (!negation.empty() && negation != "non") {
      one = one <= Sense::kGood  ? Sense::kLacking
            : one == Sense::kBad ? Sense::kGood
                                 : Sense::kNone;
    }
    negation.clear();
    sense = std::max(sense, one);
  }
  return negation == "not" ? std::max(sense, Sense::kLacking) : sense;
}

}  // namespace truestatus::kinds
