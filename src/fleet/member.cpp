#include "fleet/member.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <map>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::fleet {

std::string_view Name(State state) {
  constexpr std::array kNames{"wrong", "unwell", "unchecked", "unsure", "ok"};
  return kNames.at(static_cast<size_t>(state));
}

std::string_view Word(State state) {
  return state == State::kUnchecked ? "not checked" : Name(state);
}

std::string Encode(const Answer& answer) {
  Json json{{"state", answer.state},
            {"headline", answer.headline},
            {"doubt", answer.doubt},
            {"out", answer.out},
            {"log", answer.log}};
  if (const std::optional<Error>& error = answer.error) {
    json["error"] = {{"code", static_cast<int>(error->code)},
                     {"what", error->what},
                     {"cause", error->cause},
                     {"next", error->next_step}};
  }
  return DumpJson(json);
}

Answer Decode(const Result<std::string>& message) {
  if (!message) return {.error = message.error()};
  const std::optional<Json> json = ParseJson(*message);
  if (!json) return {.error = Error{ErrorCode::kIo, "the process that read it gave no answer"}};
  Answer answer{.state = static_cast<State>(IntegerAt(*json, {"state"})),
                .headline = StringAt(*json, {"headline"}),
                .doubt = BoolAt(*json, {"doubt"}),
                .out = StringAt(*json, {"out"}),
                .log = StringAt(*json, {"log"})};
  if (const Json& error = At(*json, {"error"}); !error.is_null()) {
    answer.error = {static_cast<ErrorCode>(IntegerAt(error, {"code"})), StringAt(error, {"what"}),
                    StringAt(error, {"cause"}), StringAt(error, {"next"})};
  }
  return answer;
}

std::string Member::Title() const {
  std::string title = origin.context;
  if (!origin.server.empty()) {
    title +=
        fmt::format(" ({}), {}", origin.server, ns.empty() ? "all namespaces" : "namespace " + ns);
  }
  return aliases.empty() ? title : title + "; also for " + NameSome(aliases);
}

std::string Member::Headline() const {
  if (!answer.error) return answer.headline;
  return answer.error->line();
}

State WorstOf(Members members) {
  State worst = State::kOk;
  for (const Member& member : members) worst = std::min(worst, member.answer.state);
  return worst;
}

std::string Tally(Members members) {
  std::map<State, size_t> counts;
  for (const Member& member : members) ++counts[member.answer.state];
  std::vector<std::string> parts;
  for (const auto& [state, count] : counts)
    parts.push_back(fmt::format("{} {}", count, Word(state)));
  return fmt::format("Of {}: {}.", Count(std::ssize(members), "context"), Join(parts, ", "));
}

}  // namespace truestatus::fleet
