#include "model/refusal.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "base/quantity.h"
#include "base/text.h"

namespace truestatus::model {
namespace {

using By = Refusal::By;

// A name stands between `before` and `after`.
struct Wording {
  By by;
  std::string_view before;
  std::string_view after;
};

constexpr std::array kWordings{
    Wording{By::kQuota, "exceeded quota: ", ""},
    Wording{By::kQuotaNeedsRequests, "failed quota: ", ": must specify"},
    Wording{By::kPodSecurity, "violates PodSecurity \"", "\""},
    Wording{By::kWebhook, "admission webhook \"", "\" denied the request"},
    Wording{By::kWebhookDown, "failed calling webhook \"", "\""},
    Wording{By::kAdmissionPolicy, "ValidatingAdmissionPolicy '", "'"},
    Wording{By::kServiceAccount, "error looking up service account ", ""},
    Wording{By::kPriorityClass, "no PriorityClass with name ", " was found"},
    Wording{By::kSecurityContextConstraints,
            "unable to validate against any security context constraint", ""}};

// What controllers and the API server put before the reason, from its first words to its last.
constexpr std::array<std::pair<std::string_view, std::string_view>, 11> kPreambles{{
    {"(combined from similar events)", ": "},
    {"Error creating", ": "},
    {"create ", " error: "},
    {"Create ", " error: "},
    {"failed to create PVC ", ": "},
    {"Failed to create PVC ", ": "},
    {"Failed to create new replica set ", ": "},
    {"Internal error occurred", ": "},
    {"pods ", "is forbidden: "},
    {"replicasets.apps ", "is forbidden: "},
    {"persistentvolumeclaims ", "is forbidden: "},
}};

std::string_view WithoutPreambles(std::string_view message) {
  for (const auto& [first, last] : kPreambles) {
    if (!message.starts_with(first)) continue;
    const size_t end = message.find(last);
    // Past the first colon, the words may be anyone's.
    if (end == std::string_view::npos || message.find(':') < end) continue;
    return WithoutPreambles(message.substr(end + last.size()));
  }
  return message;
}

// Takes what could be the name of an object or a resource off the front.
std::string_view TakeName(std::string_view& text, std::string_view also) {
  constexpr size_t kLongestName = 317;
  const auto* const end = std::ranges::find_if_not(text, [&](unsigned char c) {
    return std::isalnum(c) != 0 || c == '-' || c == '.' ||
           also.find(static_cast<char>(c)) != std::string_view::npos;
  });
  const std::string_view name = text.substr(0, std::min<size_t>(end - text.begin(), kLongestName));
  text.remove_prefix(name.size());
  return name;
}

bool TakeWords(std::string_view& text, std::string_view words) {
  if (!text.starts_with(words)) return false;
  text.remove_prefix(words.size());
  return true;
}

// ", requested: cpu=1,pods=1"
std::vector<Refusal::Amount> TakeAmounts(std::string_view& text, std::string_view label) {
  std::vector<Refusal::Amount> amounts;
  if (!TakeWords(text, fmt::format(", {}: ", label))) return amounts;
  do {
    const std::string_view resource = TakeName(text, "/_");
    if (!TakeWords(text, "=")) break;
    const std::string_view quantity = TakeName(text, "+");
    if (!ParseQuantity(quantity)) break;
    amounts.push_back({std::string(resource), std::string(quantity)});
  } while (!text.starts_with(", ") && TakeWords(text, ","));
  return amounts;
}

}  // namespace

std::string Refusal::Amounts() const {
  std::vector<std::string> lists;
  const auto add = [&](std::string_view label, const std::vector<Amount>& amounts) {
    std::vector<std::string> pairs;
    for (const auto& [resource, quantity] : amounts)
      pairs.push_back(fmt::format("{}={}", resource, quantity));
    if (!pairs.empty()) lists.push_back(fmt::format("{}: {}", label, Join(pairs, ",")));
  };
  add("requested", requested);
  add("used", used);
  add("limited", limited);
  return Join(lists, ", ");
}

std::string Refusal::str() const {
  const auto* const wording = std::ranges::find(kWordings, by, &Wording::by);
  if (wording == kWordings.end()) return "";
  const std::string amounts = Amounts();
  return fmt::format("{}{}{}{}{}", wording->before, name, wording->after,
                     amounts.empty() ? "" : ", ", amounts);
}

Refusal ParseRefusal(std::string_view message) {
  for (const auto& [by, before, after] : kWordings) {
    std::string_view text = WithoutPreambles(message);
    if (!TakeWords(text, before)) continue;
    const std::string_view also = by == By::kPodSecurity      ? ":"
                                  : by == By::kServiceAccount ? "/"
                                                              : "";
    Refusal refusal{by, std::string(TakeName(text, also))};
    if (!TakeWords(text, after)) continue;
    if (by == By::kQuota) {
      refusal.requested = TakeAmounts(text, "requested");
      refusal.used = TakeAmounts(text, "used");
      refusal.limited = TakeAmounts(text, "limited");
    }
    return refusal;
  }
  return {};
}

}  // namespace truestatus::model
