#include "base/error.h"

#include "base/text.h"

namespace truestatus {

std::string Describe(const Error& error) {
  std::string text = "error: " + Printable(error.what) + "\n";
  if (!error.cause.empty()) text += "cause: " + Printable(error.cause) + "\n";
  if (!error.next_step.empty()) text += "next:  " + Printable(error.next_step) + "\n";
  return text;
}

}  // namespace truestatus
