#pragma once

#include <string>
#include <string_view>
#include <vector>

// Fitting UTF-8 text to a width, where each code point counts as one column.
namespace truestatus::report {

size_t Columns(std::string_view text);

// Breaks at spaces and newlines. A word that is too long gets a line to itself.
std::vector<std::string> Wrap(std::string_view text, size_t width);

// Cuts with "..." what is too long.
std::string Shorten(std::string_view text, size_t width);

}  // namespace truestatus::report
