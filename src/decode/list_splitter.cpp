#include "decode/list_splitter.h"

#include <utility>

#include "base/text.h"
#include "decode/value.h"

namespace truestatus::decode {

ListSplitter::ListSplitter(ItemSink sink)
    : cutter_([this, sink = std::move(sink)](const Piece& piece) {
        return piece.part == Part::kItem ? sink(piece.json) : TakeMembers(piece);
      }) {}

Result<> ListSplitter::TakeMembers(const Piece& piece) {
  Parser parser;
  const Result<Value> members = parser.Parse(piece.json);
  RETURN_IF_ERROR(members);
  // Some other reply must not pass for a list of nothing.
  bool has_items = piece.part != Part::kWhole;
  members->ForEachMember(
      [&](std::string_view key, const Value& value) { has_items |= key == "items" && !value; });
  if (!has_items && !members->Peek("kind").PeekText().ends_with("List")) {
    return Malformed("it is not a list");
  }
  if (const Value metadata = members->Peek("metadata")) {
    meta_ = {std::string(metadata.Peek("resourceVersion").PeekText()),
             std::string(metadata.Peek("continue").PeekText())};
  }
  return {};
}

Result<> ListSplitter::Feed(std::string_view bytes) {
  const Result<size_t> taken = cutter_.Feed(bytes);
  RETURN_IF_ERROR(taken);
  if (!Trim(bytes.substr(*taken)).empty()) return Malformed("more data follows the list");
  return {};
}

Result<ListMeta> ListSplitter::Finish() {
  RETURN_IF_ERROR(cutter_.Finish());
  return meta_;
}

}  // namespace truestatus::decode
