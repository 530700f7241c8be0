#include "cli/completion.h"

#include <iostream>

#include "cli/command.h"
#include "cli/help.h"

namespace truestatus::cli {
namespace {

Command DefineCompletion() {
  const auto shells = std::make_shared<std::vector<std::string>>();
  Command command{.name = "completion",
                  .summary = "Print the completion script for a shell.",
                  .details = "To try it in this shell: source <(truestatus completion bash)",
                  .examples = {"completion zsh"}};
  command.Arguments("SHELL", *shells, "The shell.").choices = {"bash", "zsh"};
  command.run = [shells]() -> Result<ExitCode> {
    if (shells->size() != 1) return Misuse("name one shell: bash or zsh");
    std::cout << CompletionScript(shells->front());
    return ExitCode::kOk;
  };
  return command;
}

Command DefineManPage() {
  return {.name = "man-page",
          .summary = "Print the man page, as the packages install it.",
          .run = []() -> Result<ExitCode> {
            std::cout << ManPage(AllCommands());
            return ExitCode::kOk;
          },
          .hidden = true};
}

const Verb kCompletionVerb(1000, DefineCompletion);
const Verb kManPageVerb(1001, DefineManPage);

}  // namespace
}  // namespace truestatus::cli
