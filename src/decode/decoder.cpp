#include "decode/decoder.h"

#include <fmt/core.h>

#include <type_traits>

#include "decode/fields.h"
#include "decode/piece.h"
#include "model/descriptor.h"

namespace truestatus::decode {
namespace {

std::optional<EventType> ReadEventType(const Value& type) {
  using enum EventType;
  return Choose<std::optional<EventType>>(type,
                                          {{"MODIFIED", kModified},
                                           {"ADDED", kAdded},
                                           {"DELETED", kDeleted},
                                           {"BOOKMARK", kBookmark},
                                           {"ERROR", kError}},
                                          std::nullopt);
}

}  // namespace

Result<model::Object> ReadObject(const Value& object, model::Kind kind, Parser& parser) {
  model::Object result = model::DescriptorOf(kind).read(object, ReadMeta(object["metadata"]));
  model::Meta& meta = model::MetaOf(result);
  const model::KindInfo& info = *kind;
  if (!info.namespaced) meta.ns = {};
  // An Event is only a hint, and any client may write one, so a bad one must not spoil its list.
  if (const std::string fault = parser.TakeFault(); !fault.empty() && kind != model::Event::kKind) {
    return Malformed(fmt::format("in {} '{}', {}", info.name, meta.name.view(), fault));
  }
  if (meta.name.empty()) return Malformed(fmt::format("a {} has no metadata.name", info.name));
  return result;
}

struct Decoder::State {
  Parser parser;
};

Decoder::Decoder() : state_(std::make_unique<State>()) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

Result<model::Object> Decoder::Object(std::string_view json, model::Kind kind) {
  const Result<Value> object = state_->parser.Parse(json);
  RETURN_IF_ERROR(object);
  return ReadObject(*object, kind, state_->parser);
}

Result<WatchEvent> Decoder::Event(std::string_view json, model::Kind kind) {
  const Result<Value> line = state_->parser.Parse(json);
  RETURN_IF_ERROR(line);
  const std::optional<EventType> type = ReadEventType(line->Peek("type"));
  const Value object = line->Peek("object");
  if (!type || !object.is_object()) return Malformed("it is not a watch event");
  WatchEvent event{*type, std::string(object["metadata"]["resourceVersion"].Text())};
  if (type == EventType::kError) {
    event.error_code = object["code"].Count();
    event.error_message = object["message"].Message().str();
  } else if (type != EventType::kBookmark) {
    Result<model::Object> decoded = ReadObject(object, kind, state_->parser);
    RETURN_IF_ERROR(decoded);
    event.object = std::move(*decoded);
  }
  return event;
}

}  // namespace truestatus::decode
