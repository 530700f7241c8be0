#include "report/layout.h"

#include "base/text.h"
#include "report/wrap.h"

namespace truestatus::report {
namespace {

constexpr size_t kMargin = 9;  // "settling "
constexpr size_t kLabelWidth = 9;

std::string Spaces(size_t from, size_t to, size_t least = 0) {
  return std::string(to > from + least ? to - from : least, ' ');
}

}  // namespace

void Layout::Head(Tone tone, std::string_view verdict, std::string_view text,
                  std::string_view aside) {
  out_ << style_(tone, verdict) << Spaces(verdict.size(), kMargin)
       << style_(tone == Tone::kBad ? Tone::kStrong : Tone::kPlain, text);
  EndLine(kMargin + Columns(Printable(text)), aside);
}

void Layout::Body(std::string_view text, Tone tone) {
  if (text.empty()) return;
  out_ << Spaces(0, kMargin);
  Wrapped(kMargin, text, tone, "");
}

void Layout::Row(std::string_view label, std::string_view text, std::string_view aside) {
  if (text.empty()) return;
  Label(label);
  Wrapped(kMargin + kLabelWidth, text, Tone::kPlain, aside);
}

void Layout::Command(std::string_view label, std::string_view command) {
  if (command.empty()) return;
  Label(label);
  out_ << style_(Tone::kCommand, command) << '\n';
}

void Layout::Wrapped(size_t indent, std::string_view text, Tone tone, std::string_view aside) {
  const std::vector<std::string> lines = Wrap(Printable(text), width_ - indent);
  for (const std::string& line : lines) {
    if (&line != lines.data()) out_ << '\n' << Spaces(0, indent);
    out_ << style_(tone, line);
  }
  EndLine(indent + Columns(lines.back()), aside);
}

void Layout::EndLine(size_t column, std::string_view aside) {
  if (!aside.empty()) out_ << Spaces(column + aside.size(), width_, 2);
  out_ << style_(Tone::kQuiet, aside) << '\n';
}

void Layout::Label(std::string_view label) {
  out_ << Spaces(0, kMargin) << style_(Tone::kQuiet, label) << Spaces(label.size(), kLabelWidth);
}

}  // namespace truestatus::report
