#include "kinds/custom/conventions.h"

#include <fmt/core.h>

#include <algorithm>
#include <optional>

#include "base/text.h"
#include "kinds/custom/vocabulary.h"

namespace truestatus::kinds {
namespace {

using decode::Value;
using Gist = model::OwnWord::Gist;

// Below the status itself, as in status.parents[].conditions.
constexpr int kDeepestStatus = 2;

// The types of condition that speak for the whole object.
constexpr std::string_view kSummaries = "ready available healthy succeeded complete completed";
// The last words of the fields that hold a state.
constexpr std::string_view kStateFields = "phase state status health compliant result";
// Such a field is not about the present.
constexpr std::string_view kOtherTimes =
    "desired expected history last previous prior requested target";

std::string ScalarText(const Value& value) {
  return value.is_object() || value.is_array() ? "" : std::string(value.Text());
}

std::optional<int64_t> NumberAt(const Value& value, std::string_view key) {
  return ParseInteger(ScalarText(value.Peek(key)));
}

std::string TypeOf(const Value& condition) {
  const std::string_view type = condition.Peek("type").PeekText();
  return std::string(type.substr(type.rfind('/') + 1));
}

// One condition, by the sense of its words.
struct ConditionSense {
  explicit ConditionSense(const Value& condition)
      : words(SplitWords(TypeOf(condition))),
        type(SenseOf(TypeOf(condition))),
        reason(SenseOf(condition.Peek("reason").PeekText())),
        message(SenseOf(condition.Peek("message").PeekText())),
        status(Lowercase(ScalarText(condition.Peek("status")))),
        severity(condition.Peek("severity").PeekText()) {
    // In "ScalingActive" it is the last word that is true or false.
    if (type == Sense::kBusy && words[0] != "partially" &&
        (SenseOf(words.back()) == Sense::kGood || EndsIn("scheduled"))) {
      type = Sense::kGood;
    }
  }

  bool EndsIn(std::string_view list) const { return !words.empty() && IsIn(words.back(), list); }
  bool Is(std::string_view list) const { return words.size() == 1 && EndsIn(list); }

  Gist WhenTrue(bool summarised) const {
    switch (type) {
      case Sense::kBad:
        return EndsIn("failed stalled terminal") ? Gist::kFailed : Gist::kErring;
      case Sense::kPaused:
        return summarised && words.size() > 1 ? Gist::kSilent : Gist::kPaused;
      case Sense::kLacking:
        if (reason == Sense::kBusy) return Gist::kBusy;
        if (reason == Sense::kBad || EndsIn("ready")) return Gist::kErring;
        return summarised ? Gist::kSilent : Gist::kBusy;
      case Sense::kBusy:
        // As a Deployment's does, Progressing may stay True after the end.
        return summarised && reason == Sense::kGood ? Gist::kSilent : Gist::kBusy;
      case Sense::kGood:
        if (reason == Sense::kBad) return Gist::kErring;
        return EndsIn("created initialized running scheduled started") ? Gist::kSilent
                                                                       : Gist::kDone;
      case Sense::kNone:
        break;
    }
    return Gist::kSilent;
  }

  Gist Otherwise(bool summarised) const {
    if (type > Sense::kBusy) return Gist::kSilent;
    if (type == Sense::kBusy && status != "false") return Gist::kBusy;
    // These tell how an attempt went, and not how far it has come.
    const bool attempt = EndsIn("accepted admitted reconciled synced valid");
    const bool errs =
        severity == "Error" || reason == Sense::kBad ||
        (type == Sense::kGood && reason != Sense::kBusy && (message == Sense::kBad || attempt));
    if (errs && status == "false" && severity != "Info") return Gist::kErring;
    if (type == Sense::kBusy) return Gist::kSilent;
    if (Is(kSummaries)) return reason == Sense::kPaused ? Gist::kPaused : Gist::kBusy;
    if (attempt || EndsIn("healthy programmed")) return Gist::kBusy;
    // Operators list the features that are off, and the steps that are over, as False too.
    const bool holds_up = summarised ? type == Sense::kGood && reason == Sense::kBusy
                                     : type == Sense::kGood || reason >= Sense::kBusy;
    return holds_up ? Gist::kBusy : Gist::kSilent;
  }

  // `summarised` says that a condition which speaks for the whole is True.
  Gist GistIf(bool summarised) const {
    if (words.empty() || EndsIn("warning warnings")) return Gist::kSilent;
    return status == "true" ? WhenTrue(summarised) : Otherwise(summarised);
  }

  std::vector<std::string> words;  // Of its type.
  Sense type;
  Sense reason;
  Sense message;
  std::string status;
  std::string_view severity;
};

// Gathers what speaks for and against, and keeps the weightiest.
class ConventionReader {
 public:
  explicit ConventionReader(int64_t generation) : generation_(generation) {}

  model::OwnWord Read(const Value& object) {
    const Value spec = object.Peek("spec");
    const Value status = object.Peek("status");
    if (!status.is_object() || status.size() == 0) return {};
    if (IsStale(status)) return {Gist::kUnobserved};
    for (const char* key : {"pause", "paused", "suspend", "suspended"}) {
      if (ScalarText(spec.Peek(key)) == "true")
        return {Gist::kPaused, model::Symbol(fmt::format("spec.{} is true", key))};
    }
    if (const Value annotations = object.Peek("metadata").Peek("annotations");
        annotations.is_object()) {
      annotations.ForEachMember([&](std::string_view key, const Value& value) {
        if (!key.ends_with("/paused") || ScalarText(value) == "false") return;
        Say(Gist::kPaused, fmt::format("it has the annotation {}", key), status.Peek("message"));
      });
    }
    // What has a start is meant to end, so for it Running is not done.
    is_a_run_ = status.Peek("startTime") || status.Peek("startedAt");
    const std::string_view phase = status.Peek("phase").PeekText();
    phase_is_final_ = SenseOf(phase) == Sense::kGood && Lowercase(phase) != "running";
    if (const Value error = status.Peek("error").Peek("message"))
      Say(Gist::kErring, "it has an error", error);
    ReadFields(status, "status", 0);
    ReadCounts(spec, status);
    return word_;
  }

 private:
  void Say(Gist gist, const std::string& text, const Value& message) {
    if (gist <= word_.gist) return;
    const bool tells = gist != Gist::kDone && message.is_text();
    word_ = {gist, model::Symbol(text), tells ? message.Message() : model::Symbol()};
  }

  bool IsStale(const Value& holder) const {
    return NumberAt(holder, "observedGeneration").value_or(generation_) < generation_;
  }

  void ReadFields(const Value& holder, const std::string& path, int depth) {
    if (holder.is_array())
      holder.ForEach([&](const Value& one) { ReadFields(one, path + "[]", depth); });
    if (!holder.is_object()) return;
    if (depth == 0 || !summarised_) ReadConditions(holder.Peek("conditions"), depth);
    holder.ForEachMember([&](std::string_view key, const Value& value) {
      const std::vector<std::string> words = SplitWords(key);
      if (words.empty() || words.back() == "conditions" ||
          std::ranges::any_of(words, [](const auto& word) { return IsIn(word, kOtherTimes); })) {
        return;
      }
      const std::string below = fmt::format("{}.{}", path, key);
      if (!value.is_object() && !value.is_array()) {
        ReadScalar(words, ScalarText(value), below, holder.Peek("message"), depth);
      } else if (depth < kDeepestStatus && !phase_is_final_) {
        ReadFields(value, below, depth + 1);
      }
    });
  }

  void ReadScalar(const std::vector<std::string>& key, const std::string& value,
                  const std::string& path, const Value& message, int depth) {
    const std::string text = fmt::format("{} is {}", path, value.substr(0, 200));
    const bool plain = key.size() == 1 || (key.size() == 2 && IsIn(key[0], "current overall"));
    if (value.empty()) return;
    if (depth == 0 && IsIn(key[0], "error failure") &&
        (key.size() == 1 || IsIn(key[1], "message reason")) && !IsIn(value, "false 0")) {
      return Say(Gist::kErring, text, message);
    }
    if (IsIn(value, "true false")) {
      if (depth == 0 && ((plain && IsIn(key.back(), kSummaries)) ||
                         (key.size() == 3 && key[0] == "ready" && key[1] == "to")))
        Say(value == "true" ? Gist::kDone : Gist::kBusy, text, message);
      if (depth == 0 && plain && key.back() == "paused" && value == "true")
        Say(Gist::kPaused, text, message);
      return;
    }
    if (!IsIn(key.back(), kStateFields)) return;
    // A part may be idle, or have failed before, while the whole is well.
    const bool whole = depth == 0 && plain;
    switch (SenseOf(value)) {
      case Sense::kBad:
        if (whole || depth == 0 || !summarised_)
          Say(whole ? Gist::kFailed : Gist::kErring, text, message);
        return;
      case Sense::kPaused:
        if (depth == 0 || !summarised_) Say(whole ? Gist::kPaused : Gist::kBusy, text, message);
        return;
      case Sense::kBusy:
      case Sense::kLacking:
        if (whole || !summarised_) Say(Gist::kBusy, text, message);
        return;
      case Sense::kGood:
        return Say(whole && is_a_run_ && !summarised_ && Lowercase(value) == "running"
                       ? Gist::kBusy
                       : Gist::kDone,
                   text, message);
      case Sense::kNone:
        // A word that we do not know may be anything, so only a summary outweighs it.
        if (whole && !summarised_) Say(Gist::kUnclear, text, message);
    }
  }

  void ReadConditions(const Value& conditions, int depth) {
    if (!conditions.is_array()) return;
    bool summarised = false;
    conditions.ForEach([&](const Value& one) {
      summarised = summarised || (IsIn(Lowercase(TypeOf(one)), kSummaries) &&
                                  Lowercase(ScalarText(one.Peek("status"))) == "true");
    });
    if (depth == 0) summarised_ = summarised;
    conditions.ForEach([&](const Value& one) {
      const std::string_view reason = one.Peek("reason").PeekText();
      const std::string text =
          fmt::format("{} is {}{}", TypeOf(one), ScalarText(one.Peek("status")),
                      reason.empty() ? "" : fmt::format(" ({})", reason));
      const Gist gist = ConditionSense(one).GistIf(summarised);
      if (!IsStale(one)) return Say(gist, text, one.Peek("message"));
      if (!summarised || IsIn(Lowercase(TypeOf(one)), kSummaries))
        Say(Gist::kUnobserved, text, one.Peek("message"));
    });
  }

  void ReadCounts(const Value& spec, const Value& status) {
    std::optional<int64_t> wanted = NumberAt(spec, "replicas");
    for (const char* key : {"desiredReplicas", "desiredNumberScheduled", "replicas"}) {
      if (!wanted) wanted = NumberAt(status, key);
    }
    for (const char* key : {"unavailableReplicas", "numberUnavailable"}) {
      if (const int64_t count = NumberAt(status, key).value_or(0); count > 0) {
        Say(Gist::kBusy, fmt::format("status.{} is {}", key, count), status.Peek("message"));
      }
    }
    if (!wanted) return;
    if (const int64_t all = NumberAt(status, "replicas").value_or(0); all > *wanted) {
      Say(Gist::kBusy, fmt::format("status.replicas is {} of {}", all, *wanted),
          status.Peek("message"));
    }
    for (const std::string_view key :
         {"readyReplicas", "availableReplicas", "numberReady", "numberAvailable", "updatedReplicas",
          "updatedNumberScheduled", "updatedReadyReplicas"}) {
      const std::optional<int64_t> count = NumberAt(status, key);
      if (!count || (*count >= *wanted && key.starts_with("updated"))) continue;
      Say(*count < *wanted ? Gist::kBusy : Gist::kDone,
          fmt::format("status.{} is {} of {}", key, *count, *wanted), status.Peek("message"));
    }
  }

  int64_t generation_;
  bool summarised_ = false;  // A condition that speaks for the whole is True.
  bool phase_is_final_ = false;
  bool is_a_run_ = false;
  model::OwnWord word_{Gist::kSilent,
                       model::Symbol("its status has no condition, phase or count that tells")};
};

}  // namespace

model::OwnWord ReadConventions(const Value& object, int64_t generation) {
  return ConventionReader(generation).Read(object);
}

}  // namespace truestatus::kinds
