#include "decode/list_splitter.h"

#include <utility>

#include "base/text.h"
#include "decode/json_cutter.h"
#include "decode/value.h"

namespace truestatus::decode {

struct ListSplitter::State {
  explicit State(ItemSink item_sink)
      : sink(std::move(item_sink)), cutter([this](const Piece& piece) { return Take(piece); }) {}

  Result<> Take(const Piece& piece) {
    if (piece.part == Part::kItem) return sink(piece.json);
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
      meta = {std::string(metadata.Peek("resourceVersion").PeekText()),
              std::string(metadata.Peek("continue").PeekText())};
    }
    return {};
  }

  ItemSink sink;
  JsonCutter cutter;
  ListMeta meta;
};

ListSplitter::ListSplitter(ItemSink sink) : state_(std::make_unique<State>(std::move(sink))) {}
ListSplitter::~ListSplitter() = default;

Result<> ListSplitter::Feed(std::string_view bytes) {
  const Result<size_t> taken = state_->cutter.Feed(bytes);
  RETURN_IF_ERROR(taken);
  if (!Trim(bytes.substr(*taken)).empty()) return Malformed("more data follows the list");
  return {};
}

Result<ListMeta> ListSplitter::Finish() {
  RETURN_IF_ERROR(state_->cutter.Finish());
  return state_->meta;
}

}  // namespace truestatus::decode
