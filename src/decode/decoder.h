#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

#include "base/error.h"
#include "model/object.h"

namespace truestatus::decode {

class Parser;

struct ListMeta {
  std::string resource_version;
  std::string continue_token;
};

enum class EventType : uint8_t { kAdded, kModified, kDeleted, kBookmark, kError };

struct WatchEvent {
  EventType type = EventType::kError;
  std::string resource_version;
  std::optional<model::Object> object;  // Empty for a bookmark or an error.
  int error_code = 0;
  std::string error_message;
};

// JSON to model, one object at a time. It keeps buffers, so reuse it, on one thread at a time.
class Decoder {
 public:
  Decoder();
  Decoder(Decoder&&) noexcept;
  Decoder& operator=(Decoder&&) noexcept;
  ~Decoder();

  // One object of a known kind. It need not name that kind.
  Result<model::Object> Object(std::string_view json, model::Kind kind);
  // One line of a watch of that kind.
  Result<WatchEvent> Event(std::string_view json, model::Kind kind);

 private:
  std::unique_ptr<Parser> parser_;
};

// A template that has this member, with 16 hex digits, has that digest whatever else it holds.
inline constexpr std::string_view kDigestKey = "truestatus/digest";

// kinds::PodTemplate::digest of a template's JSON text.
Result<uint64_t> TemplateDigest(std::string_view template_json);

}  // namespace truestatus::decode
