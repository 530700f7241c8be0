#pragma once

#include "dump/assembly.h"
#include "dump/layout.h"

// What collectors note down in plain text beside the objects.
namespace truestatus::dump {

// False if the file in `slot` is no such note.
bool ReadNote(const std::string& file, const Slot& slot, std::string_view text, Assembly& assembly);

// The time in "support-bundle-2022-04-11T11_23_45/...", as if the collector's clock showed UTC.
std::optional<Time> ParseBundleName(std::string_view path);

}  // namespace truestatus::dump
