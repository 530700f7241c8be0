// The cutting of JSON, which must not depend on the CPU or on how the bytes arrive, and the
// decoding of what a server sends.
#include <string>

#include "decode/json_cutter.h"
#include "decode/list_splitter.h"
#include "model/pod.h"
#include "require.h"

namespace truestatus::fuzz {
namespace {

void CompareScans(std::string_view bytes) {
  decode::Nesting fast{.depth = 1 + bytes.size() % 3};
  decode::Nesting portable = fast;
  Require(decode::SkipNested(bytes, fast) == decode::SkipNestedPortably(bytes, portable));
  Require(fast == portable);
}

std::string ItemsOf(std::string_view bytes, size_t step) {
  std::string items;
  decode::ListSplitter splitter([&](std::string_view item) {
    items.append(item).push_back('\n');
    return Result<>();
  });
  for (size_t at = 0; at < bytes.size(); at += step) {
    if (!splitter.Feed(bytes.substr(at, step))) return items + "malformed";
  }
  return items + (splitter.Finish() ? "whole" : "cut off");
}

void DecodeAsEveryKind(std::string_view line) {
  static decode::Decoder decoder;
  for (const model::Kind kind : model::AllKinds()) {
    if (const Result<model::Object> object = decoder.Object(line, kind)) {
      Require(model::KindOf(*object) == kind);
    }
  }
  const Result<decode::WatchEvent> event = decoder.Event(line, model::Pod::kKind);
  Require(event || !event.error().cause.empty());
}

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  const std::string_view bytes = Bytes(data, size);
  CompareScans(bytes);
  Require(ItemsOf(bytes, size + 1) == ItemsOf(bytes, 1 + size % 97));
  DecodeAsEveryKind(bytes.substr(0, bytes.find('\n')));
  return 0;
}

}  // namespace truestatus::fuzz
