#pragma once

#include <string_view>

namespace truestatus::report {

// The text of a file that the build put into the program, by its name: "page.css", or a rule's
// page, "pod-stuck-not-ready.md". Empty if there is none.
std::string_view Embedded(std::string_view name);

}  // namespace truestatus::report
