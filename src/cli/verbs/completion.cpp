#include <iostream>
#include <variant>

#include "cli/command.h"
#include "cli/help.h"

namespace truestatus::cli {
namespace {

constexpr std::string_view kBashScript = R"sh(# bash completion for truestatus
_truestatus() {
  local line=${COMP_LINE:0:COMP_POINT} words answer kept
  # COMP_WORDS is cut at "=" and ":", which belong to our words.
  read -ra words <<<"$line"
  [[ $line == *' ' ]] && words+=('')
  # Only $2 is replaced, which is what follows the last ":" of a context such as an ARN.
  kept=${words[${#words[@]}-1]}
  kept=${kept#-*=}
  kept=${kept%"${2-$kept}"}
  COMPREPLY=()
  while IFS=$'\t' read -r answer _; do
    case $answer in
      :0) compopt -o default 2>/dev/null ;;
      :*) ;;
      *) COMPREPLY+=("${answer#"$kept"}") ;;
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

Result<ExitCode> RunCompletion(const std::vector<std::string>& shells) {
  if (shells.size() != 1) return Misuse("name one shell: bash or zsh");
  std::cout << (shells.front() == "zsh" ? kZshScript : kBashScript);
  return ExitCode::kOk;
}

Command DefineCompletion(std::vector<std::string>& shells) {
  Command command{.name = "completion",
                  .summary = "Print the completion script for a shell.",
                  .details = "To try it in this shell: source <(truestatus completion bash)",
                  .examples = {"completion zsh"}};
  command.Arguments("SHELL", shells, "The shell.").choices = {"bash", "zsh"};
  return command;
}

Result<ExitCode> RunManPage(std::monostate /*no_flags*/) {
  std::cout << ManPage(Verb::Commands());
  return ExitCode::kOk;
}

Command DefineManPage(std::monostate& /*no_flags*/) {
  return {.name = "man-page",
          .summary = "Print the man page, as the packages install it.",
          .hidden = true};
}

const Verb kCompletionVerb(1000, DefineCompletion, RunCompletion);
const Verb kManPageVerb(1001, DefineManPage, RunManPage);

}  // namespace
}  // namespace truestatus::cli
