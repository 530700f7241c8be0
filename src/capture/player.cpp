#include "capture/player.h"

#include <fmt/core.h>

#include <utility>

#include "capture/records.h"
#include "decode/documents.h"

namespace truestatus::capture {
namespace {

Result<> CheckVersion(int64_t version) {
  if (version < 1) return decode::Malformed("the capture names no version");
  if (version <= kFormatVersion) return {};
  return Fail(
      {.cause = fmt::format("it is a capture of version {}, and this release reads up to {}",
                            version, kFormatVersion),
       .next_step = "read it with a newer truestatus"});
}

}  // namespace

Result<> Player::Take(std::string_view record) {
  if (ended_) return decode::Malformed("other data follows the end of the capture");
  const Result<decode::Value> json = parser_.Parse(record);
  if (!json || !json->is_object()) return decode::Malformed("it is not a JSON object");
  const std::string_view kind = json->Peek("kind").PeekText();
  std::optional<model::ObjectKey> changed;
  // A look only tells a reader when; and a later release may add records within one version.
  if (!std::exchange(started_, true)) {
    RETURN_IF_ERROR(CheckVersion(json->Peek("version").Whole().value_or(0)));
    ReadHead(*json, capture_);
  } else if (json->Peek("type")) {
    changed = ReadKey(json->Peek("object"));
  } else if (kind == decode::kCaptureKind) {
    return decode::Malformed("a second capture starts here");
  } else if (kind == "definition") {
    ReadDefinition(*json);
  } else if (kind == "end") {
    ended_ = true;
    ReadEnd(*json, capture_.examination);
  }
  if (const std::string fault = json->TakeFault(); !fault.empty()) return decode::Malformed(fault);
  if (!changed) return {};
  Result<decode::WatchEvent> event = decoder_.Event(record, changed->kind);
  RETURN_IF_ERROR(event);
  if (event->type == decode::EventType::kDeleted) {
    capture_.examination.cluster.Erase(*changed);
  } else if (event->object) {
    capture_.examination.cluster.Put(*std::move(event->object));
  }
  return {};
}

Result<std::variant<Capture, dump::Dump>> Open(std::span<const std::string> paths,
                                               const Progress& progress) {
  Player player;
  Result<dump::Dump> dump = dump::Read(paths, progress, &player);
  RETURN_IF_ERROR(dump);
  if (!player.ended()) return *std::move(dump);
  Capture capture = std::move(player).Finish();
  for (const model::Gap& gap : dump->cluster.coverage.notes()) {
    capture.examination.cluster.coverage.Note(gap);
  }
  return capture;
}

}  // namespace truestatus::capture
