#include "verify/finding.h"

#include <array>

namespace truestatus::verify {

std::string_view Name(Verdict verdict) {
  constexpr std::array<std::string_view, 5> kNames{"ok", "unknown", "settling", "suspect", "wrong"};
  return kNames[static_cast<size_t>(verdict)];
}

std::string_view Name(CauseKind kind) {
  constexpr std::array<std::string_view, 7> kNames{
      "stale-cache", "lost-event",     "controller-manager-stopped", "etcd-restored",
      "quota",       "create-refused", "status-write-refused"};
  return kNames[static_cast<size_t>(kind)];
}

std::string ToText(const Value& value) {
  if (const auto* flag = std::get_if<bool>(&value)) return *flag ? "true" : "false";
  if (const auto* number = std::get_if<int64_t>(&value)) return std::to_string(*number);
  if (const auto* text = std::get_if<std::string>(&value)) return *text;
  return "absent";
}

}  // namespace truestatus::verify
