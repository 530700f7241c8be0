#include "cli/completion.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "cli/lookup.h"
#include "cli/parser.h"

namespace truestatus::cli {
namespace {

struct Offers {
  std::map<std::string, std::string> descriptions;  // By candidate.
  bool files = false;
};

// `arguments` are those after the verb.
Offers ValuesOf(const Flag& flag, const CommandLine& line, std::span<const std::string> arguments,
                std::string_view current) {
  Offers offers;
  for (const std::string& name : LookUp(flag.lookup, line, arguments, current))
    offers.descriptions[name];
  // After a bare type come only names.
  if (flag.lookup == Lookup::kObjects && !arguments.empty() &&
      arguments.front().find('/') == std::string::npos) {
    return offers;
  }
  for (const std::string& choice : flag.choices) offers.descriptions[choice];
  for (const std::string& suggestion : flag.suggestions) offers.descriptions[suggestion];
  constexpr std::array kPathWords{"FILE", "PATH", "DIR", "SOCKET"};
  offers.files = std::ranges::any_of(kPathWords, [&](const char* word) {
    return flag.value_name.find(word) != std::string::npos;
  });
  return offers;
}

Offers WithinVerb(const Command& command, const CommandLine& line,
                  std::span<const std::string> arguments, std::string_view previous,
                  std::string_view current) {
  if (const Flag* flag = command.Find(previous); flag != nullptr && flag->takes_value()) {
    return ValuesOf(*flag, line, arguments, current);
  }
  if (!current.starts_with('-'))
    return command.arguments ? ValuesOf(*command.arguments, line, arguments, current) : Offers();
  Offers offers{.descriptions = {{"--help", "Show the verb's help."}}};
  for (const Flag& flag : command.flags) offers.descriptions[flag.names.back()] = flag.help;
  return offers;
}

Offers OffersAfter(std::span<const Command> commands, std::span<const std::string> before,
                   std::string_view current) {
  Offers verbs;
  if (current.starts_with('-')) verbs.descriptions = {{"--help", ""}, {"--version", ""}};
  for (const Command& command : commands) {
    const std::vector<std::string_view> verb = Split(command.name, ' ');
    const CommandLine line = ParseCommandLine(command, before);
    const std::vector<std::string>& typed = line.words;
    const auto [untyped, extra] = std::ranges::mismatch(verb, typed);
    if (untyped == verb.end())
      return WithinVerb(command, line, {extra, typed.end()}, before.back(), current);
    if (extra == typed.end() && !command.hidden) {
      // As in "truestatus --context ", before any verb.
      if (const Flag* flag = before.empty() ? nullptr : command.Find(before.back());
          flag != nullptr && flag->takes_value()) {
        return ValuesOf(*flag, line, {}, current);
      }
      verbs.descriptions[std::string(*untyped)] = command.summary;
    }
  }
  return verbs;
}

}  // namespace

std::string Complete(std::span<const Command> commands, std::span<const std::string> words) {
  std::vector<std::string> before(words.begin(), words.end() - (words.empty() ? 0 : 1));
  std::string current = words.empty() ? "" : words.back();
  if (const size_t equals = current.find('=');
      current.starts_with('-') && equals != std::string::npos) {
    before.push_back(current.substr(0, equals));
    current.erase(0, equals + 1);
    const auto takes_value = [&](const Command& command) {
      const Flag* flag = command.Find(before.back());
      return flag != nullptr && flag->takes_value();
    };
    if (std::ranges::none_of(commands, takes_value)) return ":4\n";
  }
  const Offers offers = OffersAfter(commands, before, current);
  std::string answer;
  for (const auto& [candidate, description] : offers.descriptions) {
    if (!candidate.starts_with(current)) continue;
    answer += candidate + (description.empty() ? "" : "\t" + description) + "\n";
  }
  return answer + (offers.files ? ":0\n" : ":4\n");
}

}  // namespace truestatus::cli
