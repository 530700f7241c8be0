#include <iostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/dispatch.h"

int main(int argc, char** argv) {
  namespace cli = truestatus::cli;
  if (argc < 1) return static_cast<int>(cli::ExitCode::kCannotRun);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  return static_cast<int>(cli::Dispatch(cli::Verb::Commands(), arguments, std::cout, std::cerr));
}
