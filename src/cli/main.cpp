#include <curl/curl.h>

#include <cstdio>
#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>

#include "cli/command.h"
#include "cli/dispatch.h"

int main(int argc, char** argv) {
  namespace cli = truestatus::cli;
  if (argc < 1) return static_cast<int>(cli::ExitCode::kCannotRun);
  curl_global_init(CURL_GLOBAL_DEFAULT);
  cli::SetProgramName(argv[0]);
  const std::vector<std::string> arguments(argv + 1, argv + argc);
  const cli::ExitCode code = cli::Dispatch(cli::AllCommands(), arguments, std::cout, std::cerr);
  std::cout.flush();
  std::fflush(nullptr);
  // The shared libraries' destructors would page all of them in again, and do nothing that we need.
  std::quick_exit(static_cast<int>(code));
}
