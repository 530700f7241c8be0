#include "verify/rules.h"

#include <fmt/core.h>

#include <algorithm>
#include <iostream>

#include "base/json.h"
#include "base/text.h"
#include "cli/judging_flags.h"
#include "cli/terminal.h"
#include "report/embedded.h"
#include "report/json.h"

namespace truestatus::cli {
namespace {

struct RulesFlags {
  std::vector<std::string> names;
  std::string format;
};

std::string_view PageOf(const model::Rule& rule) {
  return report::Embedded(std::string(rule.name) + ".md");
}

void PrintRuleTable(std::span<const model::Rule> rules) {
  size_t width = 0;
  for (const model::Rule& rule : rules) width = std::max(width, rule.name.size());
  for (const model::Rule& rule : rules) {
    std::cout << fmt::format("{:{}}  {}\n", rule.name, width, rule.summary);
  }
}

void PrintRulePages(std::span<const model::Rule> rules) {
  const report::Style style = StdoutOptions().style;
  for (const model::Rule& rule : rules) {
    if (&rule != rules.data()) std::cout << '\n';
    for (const std::string_view line : Split(Trim(PageOf(rule)), '\n')) {
      std::cout << style(line.starts_with('#') ? report::Tone::kStrong : report::Tone::kPlain, line)
                << '\n';
    }
  }
}

Json RuleListJson(std::span<const model::Rule> rules, bool with_pages) {
  Json document = report::Document("RuleList");
  for (const model::Rule& rule : rules) {
    Json entry{{"name", rule.name}, {"summary", rule.summary}, {"nudgeHelps", rule.nudge_helps}};
    if (with_pages) entry["page"] = PageOf(rule);
    document["rules"].push_back(std::move(entry));
  }
  return document;
}

Result<ExitCode> RunRules(const RulesFlags& flags) {
  std::vector<model::Rule> named;
  for (const std::string& name : flags.names) {
    const model::Rule* rule = verify::FindRule(name);
    if (rule == nullptr) return Fail(UnknownRule(name));
    named.push_back(*rule);
  }
  if (flags.format != "text") {
    PrintDocument(RuleListJson(named.empty() ? verify::AllRules() : named, !named.empty()),
                  flags.format);
  } else if (named.empty()) {
    PrintRuleTable(verify::AllRules());
  } else {
    PrintRulePages(named);
  }
  return ExitCode::kOk;
}

Command DefineRules(RulesFlags& flags) {
  Command command{.name = "rules",
                  .summary = "List the rules, or print one's page.",
                  .examples = {"rules", "rules pod-stuck-not-ready"}};
  command.Arguments("[RULE]", flags.names, "The rule whose page to print.").suggestions =
      RuleNames();
  AddOutputFlag(command, flags.format);
  return command;
}

const Verb kRulesVerb(900, DefineRules, RunRules);

}  // namespace
}  // namespace truestatus::cli
