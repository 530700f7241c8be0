#include "cli/completion.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/text.h"
#include "cli/parser.h"

namespace truestatus::cli {
namespace {

constexpr std::string_view kBashScript = R"sh(# bash completion for truestatus
_truestatus() {
  local line=${COMP_LINE:0:COMP_POINT} words answer
  # COMP_WORDS is cut at "=" and ":", which belong to our words.
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  COMPREPLY=()
  while IFS=$'\t' read -r answer _; do
    case $answer in
      :0) compopt -o default 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("$answer") ;;
    esac
  done < <("$1" __complete "${words[@]:1}" 2>/dev/null)
}
complete -F _truestatus truestatus kubectl-truestatus
)sh";

constexpr std::string_view kZshScript = R"sh(#compdef truestatus kubectl-truestatus
_truestatus() {
  local -a answers
  answers=("${(@f)$(${words[1]} __complete "${(@)words[2,CURRENT]}" 2>/dev/null)}")
  local directive=${answers[-1]}
  answers=("${(@)${(@)answers[1,-2]//:/\\:}//$'\t'/:}")
  compset -P '-*='
  _describe truestatus answers || { [[ $directive == :0 ]] && _files }
}
if [[ ${funcstack[1]} == _truestatus ]]; then
  _truestatus "$@"
else
  compdef _truestatus truestatus kubectl-truestatus
fi
)sh";

struct Offers {
  std::map<std::string, std::string> descriptions;  // By candidate.
  bool files = false;
};

Offers ValuesOf(const Flag& flag) {
  Offers offers;
  for (const std::string& choice : flag.choices) offers.descriptions[choice];
  for (const std::string& suggestion : flag.suggestions) offers.descriptions[suggestion];
  constexpr std::array kPathWords{"FILE", "PATH", "DIR", "SOCKET"};
  offers.files = std::ranges::any_of(kPathWords, [&](const char* word) {
    return flag.value_name.find(word) != std::string::npos;
  });
  return offers;
}

Offers FlagsOf(const Command& command) {
  Offers offers{.descriptions = {{"--help", "Show the verb's help."}}};
  for (const Flag& flag : command.flags) {
    if (!flag.positional()) offers.descriptions[flag.LongName()] = flag.help;
  }
  return offers;
}

Offers WithinVerb(const Command& command, std::string_view previous, std::string_view current) {
  const Flag* flag = command.Find(previous);
  if (flag != nullptr && flag->takes_value()) return ValuesOf(*flag);
  if (current.starts_with('-')) return FlagsOf(command);
  const auto arguments = std::ranges::find_if(command.flags, &Flag::positional);
  return arguments == command.flags.end() ? Offers() : ValuesOf(*arguments);
}

Offers OffersAfter(std::span<const Command> commands, std::span<const std::string> before,
                   std::string_view current) {
  Offers verbs;
  if (current.starts_with('-')) verbs.descriptions = {{"--help", ""}, {"--version", ""}};
  for (const Command& command : commands) {
    const std::vector<std::string_view> verb = Split(command.name, ' ');
    const std::vector<std::string> typed = ParseCommandLine(command, before).words;
    const auto [untyped, extra] = std::ranges::mismatch(verb, typed);
    if (untyped == verb.end()) return WithinVerb(command, before.back(), current);
    if (extra == typed.end() && !command.hidden) {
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
  }
  const Offers offers = OffersAfter(commands, before, current);
  std::string answer;
  for (const auto& [candidate, description] : offers.descriptions) {
    if (!candidate.starts_with(current)) continue;
    answer += candidate + (description.empty() ? "" : "\t" + description) + "\n";
  }
  return answer + (offers.files ? ":0\n" : ":4\n");
}

std::string_view CompletionScript(std::string_view shell) {
  return shell == "zsh" ? kZshScript : kBashScript;
}

}  // namespace truestatus::cli
