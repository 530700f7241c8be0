#pragma once

#include "cli/examine_flags.h"

// `check -o name`. A name says neither its namespace nor its cluster, and kubectl takes one of each
// for all its arguments, so the names that are printed share both.
namespace truestatus::cli {

Result<> RequireOneNamespace(const ExamineFlags& flags);

// The objects whose status is wrong. What a list of names cannot say goes to standard error.
void PrintNames(const Examined& examined);

}  // namespace truestatus::cli
