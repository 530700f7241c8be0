#include "report/markup.h"

#include <fmt/core.h>

#include <array>
#include <ostream>

#include "fleet/output.h"
#include "report/html.h"

namespace truestatus::fleet {
namespace {

using report::Escaped;

// All text is escaped, so this finds only tags.
size_t CountTags(std::string_view xml, std::string_view opening) {
  size_t count = 0;
  for (size_t at = xml.find(opening); at != std::string_view::npos; at = xml.find(opening, at + 1))
    ++count;
  return count;
}

std::string UnreadSuite(const Member& member) {
  return fmt::format(
      R"(  <testsuite name="truestatus.{0}" tests="1" failures="1" errors="0" skipped="0">
    <testcase classname="truestatus.{0}.coverage" name="statuses were checked" time="0">
      <failure message="{1}"/>
    </testcase>
  </testsuite>
)",
      Escaped(member.origin.context), Escaped(member.Headline()));
}

std::string_view ClassOf(State state) {
  constexpr std::array kClasses{"wrong", "wrong", "unknown", "suspect", "ok"};
  return kClasses.at(static_cast<size_t>(state));
}

}  // namespace

void WriteJunit(std::ostream& out, Members members) {
  std::string suites;
  for (const Member& member : members)
    suites += member.answer.out.empty() ? UnreadSuite(member) : member.answer.out;
  out << fmt::format(R"(<?xml version="1.0" encoding="UTF-8"?>
<testsuites name="truestatus" tests="{}" failures="{}" errors="0">
{}</testsuites>
)",
                     CountTags(suites, "<testcase "), CountTags(suites, "<failure "), suites);
}

void WriteHtml(std::ostream& out, Members members) {
  report::WritePageHead(out, Tally(members));
  out << fmt::format("<header class={}><h1>{}</h1></header>\n<main>\n", ClassOf(WorstOf(members)),
                     Tally(members));
  for (const Member& member : members) {
    const Answer& answer = member.answer;
    out << fmt::format(
               "<details class='panel cluster {}'{}><summary><span class=badge>{}</span> "
               "<h2>{}</h2> {}</summary>\n<p>{}</p>\n",
               ClassOf(answer.state), answer.state < State::kUnchecked ? " open" : "",
               Word(answer.state), Escaped(member.origin.context), Escaped(member.Headline()),
               Escaped(member.Title()))
        << (answer.error ? "<p>Next: " + Escaped(answer.error->next_step) + "</p>\n" : "")
        << answer.out << "</details>\n";
  }
  out << "</main>\n<footer>truestatus " TRUESTATUS_VERSION "</footer>\n</html>\n";
}

}  // namespace truestatus::fleet
