#include "capture/player.h"

#include <fmt/core.h>

#include <filesystem>
#include <fstream>
#include <utility>

#include "base/json.h"
#include "capture/records.h"
#include "decode/documents.h"
#include "dump/archive.h"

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
  const std::optional<Json> json = ParseJson(record);
  if (!json || !json->is_object()) return decode::Malformed("it is not a JSON object");
  if (!std::exchange(started_, true)) {
    RETURN_IF_ERROR(CheckVersion(IntegerAt(*json, {"version"})));
    return ReadHead(*json, capture_);
  }
  if (!json->contains("type")) {
    // A look only tells a reader when; and a later release may add records within one version.
    const std::string kind = StringAt(*json, {"kind"});
    if (kind == decode::kCaptureKind) return decode::Malformed("a second capture starts here");
    ended_ = kind == "end";
    return ended_ ? ReadEnd(*json, capture_.examination) : Result<>();
  }
  const Result<model::ObjectKey> key = ReadKey(At(*json, {"object"}));
  RETURN_IF_ERROR(key);
  Result<decode::WatchEvent> event = decoder_.Event(record, key->kind);
  RETURN_IF_ERROR(event);
  if (event->type == decode::EventType::kDeleted) {
    capture_.examination.cluster.Erase(*key);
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

bool IsCapture(const std::string& path) {
  std::error_code ignored;
  if (!std::filesystem::is_regular_file(path, ignored)) return false;
  std::ifstream file(path, std::ios::binary);
  dump::Input bytes([&](std::span<char> buffer) -> Result<size_t> {
    return file.read(buffer.data(), std::ssize(buffer)).gcount();
  });
  if (dump::PackingOf(bytes) != dump::Packing::kGzip) return bytes.Peek().starts_with(kMagic);
  dump::Expansion expansion(bytes);
  dump::Input text(dump::Decompressed(bytes, dump::Packing::kGzip, expansion));
  return text.Peek(kMagic.size()).starts_with(kMagic);
}

}  // namespace truestatus::capture
