#pragma once

#include <ostream>
#include <string_view>

#include "report/style.h"

namespace truestatus::report {

// The columns of the text report: a verdict in the margin, and labelled rows under its headline.
// It makes all text Printable.
class Layout {
 public:
  Layout(std::ostream& out, Style style, size_t width) : out_(out), style_(style), width_(width) {}

  // `aside` stands at the right edge. The text stays on one line, so that grep finds it whole.
  void Head(Tone tone, std::string_view verdict, std::string_view text,
            std::string_view aside = "");
  // Wrapped, under the headline.
  void Body(std::string_view text, Tone tone = Tone::kPlain);
  // Wrapped, after a label. Nothing is written for empty text.
  void Row(std::string_view label, std::string_view text, std::string_view aside = "");
  // Never wrapped, so that it can be pasted.
  void Command(std::string_view label, std::string_view command);
  // From the left edge, where the terminal wraps it well enough.
  void Paragraph(std::string_view text, Tone tone = Tone::kPlain) {
    out_ << style_(tone, text) << '\n';
  }
  void Blank() { out_ << '\n'; }

 private:
  void Wrapped(size_t indent, std::string_view text, Tone tone, std::string_view aside);
  void EndLine(size_t column, std::string_view aside);
  void Label(std::string_view label);

  std::ostream& out_;
  Style style_;
  size_t width_;
};

}  // namespace truestatus::report
