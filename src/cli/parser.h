#pragma once

#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "cli/command.h"

namespace truestatus::cli {

// A command line, read with one verb's flags. Nothing is set yet.
struct CommandLine {
  std::vector<std::string> words;  // What is no flag: the verb, then its arguments.
  std::vector<std::pair<const Flag*, std::string>> values;
  std::vector<std::string> unknown_flags;
  std::optional<std::string> malformed;  // Why it cannot be read to its end.
  bool help = false;
  bool version = false;
};

CommandLine ParseCommandLine(const Command& command, std::span<const std::string> arguments);

}  // namespace truestatus::cli
