#include "decode/decoder.h"

#include <fmt/core.h>

#include "decode/fields.h"
#include "decode/piece.h"
#include "model/descriptor.h"
#include "model/evidence.h"

namespace truestatus::decode {

Result<model::Object> ReadObject(const Value& object, model::Kind kind, std::string_view fallback) {
  model::Object result = model::DescriptorOf(kind).read(object, ReadMeta(object["metadata"]));
  model::Meta& meta = model::MetaOf(result);
  if (!kind->namespaced) meta.ns = {};
  // An Event is only a hint, and any client may write one, so a bad one must not spoil its list. A
  // custom resource may have any shape.
  if (const std::string fault = object.TakeFault();
      !fault.empty() && kind != model::Event::kKind && !kind->custom) {
    return Malformed(fmt::format("in {} '{}', {}", kind->name, meta.name.view(), fault));
  }
  if (meta.name.empty()) meta.name = model::Symbol(fallback);
  if (meta.name.empty()) return Malformed(fmt::format("a {} has no metadata.name", kind->name));
  return result;
}

Decoder::Decoder() : parser_(std::make_unique<Parser>()) {}
Decoder::Decoder(Decoder&&) noexcept = default;
Decoder& Decoder::operator=(Decoder&&) noexcept = default;
Decoder::~Decoder() = default;

Result<model::Object> Decoder::Object(std::string_view json, model::Kind kind) {
  const Result<Value> object = parser_->Parse(json);
  RETURN_IF_ERROR(object);
  return ReadObject(*object, kind);
}

Result<WatchEvent> Decoder::Event(std::string_view json, model::Kind kind) {
  const Result<Value> line = parser_->Parse(json);
  RETURN_IF_ERROR(line);
  using enum EventType;
  const auto type = Choose<std::optional<EventType>>(line->Peek("type"),
                                                     {{"MODIFIED", kModified},
                                                      {"ADDED", kAdded},
                                                      {"DELETED", kDeleted},
                                                      {"BOOKMARK", kBookmark},
                                                      {"ERROR", kError}},
                                                     std::nullopt);
  const Value object = line->Peek("object");
  if (!type || !object.is_object()) return Malformed("it is not a watch event");
  WatchEvent event{*type, std::string(object["metadata"]["resourceVersion"].Text())};
  if (type == kError) {
    event.error_code = object["code"].Count();
    event.error_message = object["message"].Message().str();
  } else if (type != kBookmark) {
    Result<model::Object> decoded = ReadObject(object, kind);
    RETURN_IF_ERROR(decoded);
    event.object = std::move(*decoded);
  }
  return event;
}

}  // namespace truestatus::decode
