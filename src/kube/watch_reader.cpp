#include "kube/watch_reader.h"

#include <utility>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::kube {
namespace {

constexpr int kGone = 410;
constexpr size_t kUsualEventSize = size_t{64} << 10U;

Delta UnreadableEvent(model::Kind kind, std::string cause) {
  return {
      .type = Delta::kSkipped,
      .error = {ErrorCode::kBadInput,
                "skipped an event in the watch of " + std::string(kind->plural), std::move(cause)}};
}

}  // namespace

void WatchReader::Begin(std::string version) {
  version_ = std::move(version);
  error_status_.reset();
  DropLine();
}

Result<> WatchReader::Feed(std::string_view bytes, const DeltaSink& sink) {
  for (size_t end = bytes.find('\n'); end != std::string_view::npos; end = bytes.find('\n')) {
    const std::string_view piece = bytes.substr(0, end);
    bytes.remove_prefix(end + 1);
    Keep(piece, sink);
    const Result<> delivered = Deliver(line_, sink);
    DropLine();
    RETURN_IF_ERROR(delivered);
  }
  Keep(bytes, sink);
  return {};
}

void WatchReader::Keep(std::string_view piece, const DeltaSink& sink) {
  if (oversized_) return;
  if (line_.size() + piece.size() <= kLargestEvent) {
    line_.append(piece);
    return;
  }
  DropLine();
  oversized_ = true;
  sink(UnreadableEvent(kind_, "it is over " + std::to_string(kLargestEvent) + " bytes"));
}

Result<> WatchReader::Deliver(std::string_view line, const DeltaSink& sink) {
  if (Trim(line).empty()) return {};
  Result<decode::WatchEvent> event = decoder_.Event(line, kind_);
  if (!event) {
    sink(UnreadableEvent(kind_, event.error().cause));
    return {};
  }
  if (event->type == decode::EventType::kError) {
    error_status_ = event->error_code;
    return Fail({event->error_code == kGone ? ErrorCode::kExpired : ErrorCode::kServer,
                 "the server ended the watch of " + std::string(kind_->plural),
                 std::move(event->error_message)});
  }
  if (!event->resource_version.empty()) version_ = std::move(event->resource_version);
  if (!event->object) return {};
  const bool deleted = event->type == decode::EventType::kDeleted;
  sink({deleted ? Delta::kDeleted : Delta::kChanged,
        std::move(event->object),
        {},
        keeps_json_ ? DumpJson(At(ParseJson(line).value_or(Json()), {"object"})) : ""});
  return {};
}

void WatchReader::DropLine() {
  line_.clear();
  if (line_.capacity() > kUsualEventSize) line_.shrink_to_fit();
  oversized_ = false;
}

}  // namespace truestatus::kube
