#pragma once

#include <cstdint>
#include <string>

#include "verify/report.h"

namespace truestatus::report {

// What a report comes to. Where several apply, it is the first.
enum class Outcome : uint8_t {
  kWrong,  // See Report::failed.
  kNothingJudged,
  kUnsure,  // Something is suspect or unknown, or a list or a file could not be read.
  kClean,
};

Outcome OutcomeOf(const verify::Report& report);

// Whether something that should have been read could not be.
bool IsFailedRead(const model::Gap& gap);

// "2 statuses are wrong", "Nothing is wrong". It never calls healthy what was not checked.
std::string Headline(const verify::Report& report);

// "No status is wrong: 35 ok."
std::string BottomLine(const verify::Report& report);

}  // namespace truestatus::report
