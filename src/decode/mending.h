#pragma once

#include <cstddef>
#include <string>
#include <string_view>

// For text that has failed to parse.
namespace truestatus::decode {

// Text that is not valid UTF-8 was saved in a Windows code page, and is read as Latin-1. Nothing
// that is judged lies outside ASCII.
std::string AsUtf8(std::string_view text);

// How many line breaks come before the first fault in `json`; 0 if it has none.
size_t LinesBeforeFault(std::string_view json);

}  // namespace truestatus::decode
