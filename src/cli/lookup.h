#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "cli/parser.h"

namespace truestatus::cli {

// The names that the kubeconfig or the cluster has for the word that is being typed, `current`,
// given the flags and the verb's `arguments` so far. It is silent, takes two seconds at most, and
// on any failure finds none.
std::vector<std::string> LookUp(Lookup lookup, const CommandLine& line,
                                std::span<const std::string> arguments, std::string_view current);

}  // namespace truestatus::cli
