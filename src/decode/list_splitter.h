#pragma once

#include <functional>
#include <string_view>

#include "decode/decoder.h"
#include "decode/json_cutter.h"

namespace truestatus::decode {

// Cuts the items out of one JSON list as its bytes arrive, holding no more than one at a time.
class ListSplitter {
 public:
  using ItemSink = std::function<Result<>(std::string_view item_json)>;

  explicit ListSplitter(ItemSink sink);
  ListSplitter(const ListSplitter&) = delete;

  // The pieces may be cut anywhere.
  Result<> Feed(std::string_view bytes);
  // Fails if the list is cut off.
  Result<ListMeta> Finish();

 private:
  Result<> TakeMembers(const Piece& piece);

  JsonCutter cutter_;
  ListMeta meta_;
};

}  // namespace truestatus::decode
