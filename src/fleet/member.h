#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "report/text.h"

// One result for several contexts of a kubeconfig.
namespace truestatus::fleet {

// From worst to best.
enum class State : uint8_t { kWrong, kUnwell, kUnchecked, kUnsure, kOk };

std::string_view Name(State state);  // As in the JSON.

// What a verb made of one context.
struct Answer {
  State state = State::kUnchecked;
  std::string headline;
  bool doubt = false;          // --strict would fail on it, however bad its state is otherwise.
  std::optional<Error> error;  // Why it is kUnchecked.
  std::string out;             // Its part of the result. It may have one beside an error.
  std::string log;             // For standard error.
};

// Between processes.
std::string Encode(const Answer& answer);
Answer Decode(const Result<std::string>& message);

struct Member {
  report::Origin origin;
  std::string ns;                    // Empty for all.
  std::vector<std::string> aliases;  // Contexts that would read just the same, and were not read.
  Answer answer;

  std::string Title() const;     // "prod (https://10.0.0.1:6443), namespace shop"
  std::string Headline() const;  // The answer's, or its error in one line.
};

using Members = std::span<const Member>;

State WorstOf(Members members);

// "Of 3 contexts: 1 wrong, 1 not checked, 1 ok."
std::string Tally(Members members);

// "not checked", and otherwise its Name.
std::string_view Word(State state);

}  // namespace truestatus::fleet
