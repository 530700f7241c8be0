#pragma once

#include <functional>
#include <memory>
#include <string_view>

#include "base/error.h"
#include "decode/decoder.h"

namespace truestatus::decode {

// Cuts the items out of one JSON list as its bytes arrive, holding no more than one at a time.
class ListSplitter {
 public:
  using ItemSink = std::function<Result<>(std::string_view item_json)>;

  explicit ListSplitter(ItemSink sink);
  ~ListSplitter();

  // The pieces may be cut anywhere.
  Result<> Feed(std::string_view bytes);
  // Fails if the list is cut off.
  Result<ListMeta> Finish();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace truestatus::decode
