#include "cli/help.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <boost/algorithm/string/replace.hpp>

#include "base/text.h"
#include "report/words.h"
#include "report/wrap.h"

namespace truestatus::cli {
namespace {

constexpr size_t kHelpWidth = 100;
constexpr size_t kVerbColumn = 18;
constexpr size_t kFlagColumn = 34;

constexpr std::string_view kPurpose =
    "Finds Kubernetes statuses that are wrong, says whose fault it is, and puts them right.";

constexpr std::array<std::pair<std::string_view, std::string_view>, 4> kExitCodes{{
    {"0", "Nothing is wrong."},
    {"1", "Something is wrong, a cache is stale, or a finding was left unrepaired."},
    {"2", "It could not run, or could judge nothing."},
    {"3",
     "Nothing is known to be wrong, but one of several contexts was not checked; or with --strict, "
     "something is suspect or was not checked."},
}};

std::string HelpRow(std::string_view label, std::string_view text, size_t column) {
  const std::string indent(column, ' ');
  std::string row = fmt::format("  {}", label);
  row += row.size() < column - 1 ? std::string(column - row.size(), ' ') : "\n" + indent;
  return row + Join(report::Wrap(text, kHelpWidth - column), "\n" + indent) + "\n";
}

std::string FlagLabel(const Flag& flag) {
  return std::string(Trim(Join(flag.names, ", ") + " " + flag.value_name));
}

std::string FlagText(const Flag& flag) {
  std::string text = report::Sentence(flag.help);
  if (!flag.choices.empty()) text += " One of " + Join(flag.choices, ", ") + ".";
  if (!flag.default_value.empty()) text += " Default: " + flag.default_value + ".";
  return text;
}

using FlagGroup = std::pair<std::string, std::vector<const Flag*>>;

// The arguments, then each group in the order of its first flag.
std::vector<FlagGroup> FlagGroups(const Command& command) {
  std::vector<FlagGroup> groups{{"Arguments", {}}, {"Options", {}}};
  if (command.arguments) groups.front().second.push_back(&*command.arguments);
  for (const Flag& flag : command.flags) {
    auto group = std::ranges::find(groups, flag.group, &FlagGroup::first);
    if (group == groups.end()) group = groups.insert(group, {flag.group, {}});
    group->second.push_back(&flag);
  }
  std::erase_if(groups, [](const FlagGroup& group) { return group.second.empty(); });
  return groups;
}

std::string Synopsis(const Command& command) {
  const std::string arguments = command.arguments ? " " + command.arguments->value_name : "";
  return ProgramName() + " " + command.name + arguments + " [flags]";
}

// One line of roff that holds no request, whatever the text.
std::string RoffLine(std::string_view text) {
  std::string line(text);
  boost::replace_all(line, "\\", "\\e");
  boost::replace_all(line, "-", "\\-");
  boost::replace_all(line, "'", "\\(aq");
  boost::replace_all(line, "\n", "\n\\&");
  return "\\&" + line + "\n";
}

std::string RoffItem(std::string_view label, std::string_view text) {
  return ".TP\n.B " + RoffLine(label) + RoffLine(text);
}

std::string ManSection(const Command& command) {
  std::string section = ".SS " + RoffLine(Synopsis(command)) + RoffLine(command.summary);
  if (!command.details.empty()) section += ".PP\n" + RoffLine(Trim(command.details));
  for (const auto& [title, flags] : FlagGroups(command)) {
    for (const Flag* flag : flags) section += RoffItem(FlagLabel(*flag), FlagText(*flag));
  }
  if (command.examples.empty()) return section;
  section += ".PP\nExamples:\n.RS\n.nf\n";
  for (const std::string& example : command.examples) {
    section += RoffLine(ProgramName() + " " + example);
  }
  return section + ".fi\n.RE\n";
}

}  // namespace

std::string ProgramHelp(std::span<const Command> commands) {
  std::string help =
      fmt::format("{}\n\nUsage:\n  {} VERB [flags]\n\nVerbs:\n", kPurpose, ProgramName());
  for (const Command& command : commands) {
    if (!command.hidden)
      help += HelpRow(command.name, report::Sentence(command.summary), kVerbColumn);
  }
  help += "\nExit codes:\n";
  for (const auto& [code, meaning] : kExitCodes) help += HelpRow(code, meaning, 5);
  return help + fmt::format(
                    "\nStart with '{0} check -A'. It only reads.\n"
                    "'{0} VERB --help' shows a verb's flags, and --version the version.\n",
                    ProgramName());
}

std::string VerbHelp(const Command& command) {
  std::string help = fmt::format("{}\n\nUsage:\n  {}\n", command.summary, Synopsis(command));
  if (!command.examples.empty()) help += "\nExamples:\n";
  for (const std::string& example : command.examples) {
    help += fmt::format("  {} {}\n", ProgramName(), example);
  }
  for (const auto& [title, flags] : FlagGroups(command)) {
    help += fmt::format("\n{}:\n", title);
    for (const Flag* flag : flags) help += HelpRow(FlagLabel(*flag), FlagText(*flag), kFlagColumn);
  }
  if (command.details.empty()) return help;
  return help + "\n" + Join(report::Wrap(Trim(command.details), kHelpWidth), "\n") + "\n";
}

std::string ManPage(std::span<const Command> commands) {
  std::string page = ".TH TRUESTATUS 1 \"\" \"truestatus " TRUESTATUS_VERSION
                     "\" \"User Commands\"\n"
                     ".SH NAME\ntruestatus \\- find and repair wrong Kubernetes statuses\n"
                     ".SH SYNOPSIS\n.B truestatus\nVERB [flags]\n.br\n"
                     ".B kubectl truestatus\nVERB [flags]\n.SH DESCRIPTION\n" +
                     RoffLine(kPurpose) + ".SH VERBS\n";
  for (const Command& command : commands) {
    if (!command.hidden) page += ManSection(command);
  }
  page += ".SH EXIT STATUS\n";
  for (const auto& [code, meaning] : kExitCodes) page += RoffItem(code, meaning);
  return page + ".PP\nThe verb rollout status keeps the codes of kubectl.\n.SH ENVIRONMENT\n" +
         RoffItem("KUBECONFIG", "The kubeconfig files to merge, as for kubectl.") +
         RoffItem("NO_COLOR", "If it is set and not empty, text is never coloured.") +
         ".SH SEE ALSO\n.BR kubectl (1)\n";
}

}  // namespace truestatus::cli
