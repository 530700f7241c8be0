#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <ostream>

#include "base/text.h"
#include "fleet/output.h"
#include "report/wrap.h"

namespace truestatus::fleet {
namespace {

using report::Tone;

Tone ToneOf(State state) {
  constexpr std::array kTones{Tone::kBad, Tone::kBad, Tone::kCaution, Tone::kCaution, Tone::kGood};
  return kTones.at(static_cast<size_t>(state));
}

}  // namespace

void WriteText(std::ostream& out, std::ostream& err, Members members,
               const report::TextOptions& options) {
  const report::Style& style = options.style;
  size_t longest = 0;
  for (const Member& member : members) {
    const Answer& answer = member.answer;
    out << style(Tone::kStrong, "== " + member.Title()) << '\n'
        << answer.out << (answer.error ? Describe(*answer.error) : "") << std::flush;
    err << answer.log;
    out << '\n';
    longest = std::max(longest, report::Columns(Printable(member.origin.context)));
  }
  for (const Member& member : members) {
    const State state = member.answer.state;
    out << style(ToneOf(state), fmt::format("{:13}", Word(state)))
        << style(Tone::kPlain, fmt::format("{:{}}  {}", Printable(member.origin.context), longest,
                                           member.Headline()))
        << '\n';
  }
  out << style(ToneOf(WorstOf(members)), Tally(members)) << '\n';
}

}  // namespace truestatus::fleet
