#pragma once

#include <string>

#include "decode/piece.h"
#include "dump/input.h"

namespace truestatus::dump {

// What lay around the documents of a text.
struct Surroundings {
  bool blank = true;  // There was nothing but space.
  bool table = false;
  std::string complaint;  // kubectl's first error message.
  std::string unread;  // Why a line that mentions apiVersion, or the rest of the text, went unread.
};

// Finds the JSON and YAML documents in UTF-8 text, passing over the prompts, warnings and logs
// between them, but over no part of an object. It gives up on text whose first document is not near
// the top. The sink is called one piece at a time, in order, but on any thread.
Result<Surroundings> ReadText(Input& input, const decode::PieceSink& sink);

}  // namespace truestatus::dump
