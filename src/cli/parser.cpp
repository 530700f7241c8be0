#include "cli/parser.h"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "base/text.h"

namespace truestatus::cli {
namespace {

// kubectl takes "-o=json", "-w=false" and "--namespace=", each of which CLI11 would misread.
std::vector<std::string> InCli11Spelling(const Command& command,
                                         std::span<const std::string> arguments) {
  std::vector<std::string> respelled;
  for (const std::string& argument : arguments) {
    const size_t equals = argument.find('=');
    const Flag* flag =
        equals == std::string::npos ? nullptr : command.Find(argument.substr(0, equals));
    if (flag == nullptr) {
      respelled.push_back(argument);
    } else if (flag->takes_value()) {
      respelled.push_back(flag->names.back());
      respelled.push_back(argument.substr(equals + 1));
    } else {
      // CLI11 takes no value for true, and "--apply=$UNSET" must not turn anything on.
      respelled.push_back(flag->names.back() +
                          (argument.ends_with('=') ? "= " : argument.substr(equals)));
    }
  }
  std::ranges::reverse(respelled);  // CLI11 reads from the back.
  return respelled;
}

const CLI::Option* Declare(CLI::App& app, const Flag& flag) {
  if (!flag.takes_value()) return app.add_flag(Join(flag.names, ","));
  return app.add_option(Join(flag.names, ","))
      ->type_name(flag.value_name)
      ->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
}

}  // namespace

CommandLine ParseCommandLine(const Command& command, std::span<const std::string> arguments) {
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  const CLI::Option* help = app.add_flag("-h,--help");
  const CLI::Option* version = app.add_flag("--version");
  const CLI::Option* words = app.add_option("words")->expected(0, -1)->allow_extra_args();
  std::vector<std::pair<const Flag*, const CLI::Option*>> options;
  for (const Flag& flag : command.flags) options.emplace_back(&flag, Declare(app, flag));

  CommandLine line;
  try {
    app.parse(InCli11Spelling(command, arguments));
  } catch (const CLI::ParseError& error) {
    line.malformed = error.what();
  }
  line.words = words->results();
  line.unknown_flags = app.remaining();
  std::erase(line.unknown_flags, "--");
  line.help = help->count() > 0;
  line.version = version->count() > 0;
  for (const auto& [flag, option] : options) {
    for (const std::string& value : option->results()) line.values.emplace_back(flag, value);
  }
  return line;
}

}  // namespace truestatus::cli
