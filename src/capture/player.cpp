#include "capture/player.h"

#include <fmt/core.h>

#include "base/json.h"
#include "capture/records.h"
#include "decode/bounds.h"

namespace truestatus::capture {
namespace {

// Many pods that are much alike shrink about fortyfold.
constexpr size_t kMostExpansion = 200;
constexpr size_t kExpansionAllowance = 16 * decode::kMebibyte;

tl::unexpected<Error> BadCapture(std::string cause, std::string next_step = "") {
  return Fail({ErrorCode::kBadInput, "", std::move(cause), std::move(next_step)});
}

}  // namespace

std::optional<bool> LooksLikeCapture(std::string_view start) {
  std::string text;
  bool sound = true;
  if (StartsLikeGzip(start)) {
    Gzip gzip(Gzip::Direction::kUnpack, [&](std::string_view bytes) -> Result<> {
      text += bytes;
      return text.size() < kMagic.size() ? Result<>() : BadCapture("seen enough");
    });
    sound = gzip.Feed(start).has_value();
    start = text;
  }
  if (sound && start.size() < kMagic.size() && kMagic.starts_with(start)) return std::nullopt;
  return start.starts_with(kMagic);
}

Result<> Player::Feed(std::string_view bytes) {
  if (bytes_read_ == 0 && StartsLikeGzip(bytes)) {
    gzip_.emplace(Gzip::Direction::kUnpack,
                  [this](std::string_view text) { return FeedText(text); });
  }
  bytes_read_ += bytes.size();
  return gzip_ ? gzip_->Feed(bytes) : FeedText(bytes);
}

Result<Capture> Player::Finish() && {
  if (gzip_)
    RETURN_IF_ERROR(gzip_->Finish().map_error([&](Error error) {
      error.cause += fmt::format(" after line {}", lines_);
      return error;
    }));
  // An editor may have dropped the last newline.
  if (ParseJson(line_)) RETURN_IF_ERROR(FeedText("\n"));
  if (!ended_) return BadCapture(fmt::format("it is cut off after line {}", lines_));
  if (!line_.empty()) return BadCapture("other data follows its end");
  return std::move(capture_);
}

Result<> Player::FeedText(std::string_view text) {
  text_read_ += text.size();
  if (text_read_ > kExpansionAllowance + kMostExpansion * bytes_read_) {
    return BadCapture(fmt::format("it expands more than the limit of {} times", kMostExpansion));
  }
  while (true) {
    const size_t end = text.find('\n');
    line_ += text.substr(0, end);
    if (line_.size() > decode::kLargestObject) {
      return BadCapture(fmt::format("line {} is longer than the limit of {} MiB", lines_ + 1,
                                    decode::kLargestObject / decode::kMebibyte));
    }
    if (end == std::string_view::npos) return {};
    ++lines_;
    RETURN_IF_ERROR(Play(line_).map_error([&](Error error) {
      error.cause = fmt::format("line {}: {}", lines_, error.cause);
      return error;
    }));
    line_.clear();
    text.remove_prefix(end + 1);
  }
}

Result<> Player::Play(std::string_view line) {
  if (ended_) return BadCapture("other data follows its end");
  const std::optional<Json> record = ParseJson(line);
  if (!record || !record->is_object()) return BadCapture("it is not a JSON object");
  if (lines_ == 1) return PlayHead(*record);
  if (record->contains("type")) return PlayChange(*record, line);
  // A look only tells a reader when; and a later release may add records within one version.
  ended_ = StringAt(*record, {"kind"}) == "end";
  return ended_ ? ReadEnd(*record, capture_.examination) : Result<>();
}

Result<> Player::PlayHead(const Json& record) {
  const int64_t version = IntegerAt(record, {"version"});
  if (version > kFormatVersion) {
    return BadCapture(fmt::format("it is a capture of version {}, and this release reads up to {}",
                                  version, kFormatVersion),
                      "read it with a newer truestatus");
  }
  if (version < 1) return BadCapture("it names no version");
  return ReadHead(record, capture_);
}

Result<> Player::PlayChange(const Json& record, std::string_view line) {
  model::Cluster& cluster = capture_.examination.cluster;
  const Result<model::ObjectKey> key = ReadKey(At(record, {"object"}));
  RETURN_IF_ERROR(key);
  Result<decode::WatchEvent> event = decoder_.Event(line, key->kind);
  RETURN_IF_ERROR(event);
  if (event->type == decode::EventType::kDeleted) {
    cluster.Erase(*key);
  } else if (event->object) {
    cluster.Put(*std::move(event->object));
  }
  return {};
}

}  // namespace truestatus::capture
