#pragma once

#include <span>
#include <string>
#include <string_view>

#include "cli/command.h"

namespace truestatus::cli {

// The shells' scripts and kubectl all ask the program itself, with this first argument.
inline constexpr std::string_view kCompleteVerb = "__complete";

// What may stand for the last of `words`, as kubectl wants it from a plugin: a line for each
// candidate, with a tab before its description, and then ":0" to offer files too, or ":4" not to.
std::string Complete(std::span<const Command> commands, std::span<const std::string> words);

// For "bash" or "zsh".
std::string_view CompletionScript(std::string_view shell);

}  // namespace truestatus::cli
