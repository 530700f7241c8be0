#include "dump/yaml_batches.h"

#include <algorithm>
#include <thread>
#include <utility>

#include "decode/bounds.h"
#include "decode/mending.h"
#include "decode/yaml_shortcut.h"

namespace truestatus::dump {

Result<> YamlBatches::Add(YamlBatch batch) {
  static const size_t kMostPending = std::clamp(std::thread::hardware_concurrency() + 1, 2U, 5U);
  // Only one batch of great size is held at a time.
  const bool huge = batch.text.size() > 4 * decode::kMebibyte;
  if (huge) return AddLast(std::move(batch));
  if (pending_.size() == kMostPending) RETURN_IF_ERROR(DeliverOldest());
  pending_.push_back(std::async(Transcode, std::move(batch), decode::Anchors()));
  return {};
}

Result<> YamlBatches::AddLast(YamlBatch batch) {
  Transcoded last = Transcode(std::move(batch), {});
  while (!pending_.empty()) RETURN_IF_ERROR(DeliverOldest());
  return Deliver(std::move(last));
}

YamlBatches::Transcoded YamlBatches::Transcode(YamlBatch batch, decode::Anchors anchors) {
  Transcoded done{.batch = std::move(batch), .anchors = std::move(anchors)};
  done.json.reserve(done.batch.text.size());
  const decode::PieceSink keep = [&](const decode::Piece& piece) {
    done.json.append(piece.json);
    done.pieces.push_back({piece.part, piece.json.size(), piece.line});
    return Result<>();
  };
  const std::string_view text = done.batch.text;
  const size_t line = done.batch.first_line;
  if (done.anchors.empty()) {
    if (decode::TranscodeRegularYaml(text, line, decode::Lists::kCut, done.anchors, keep))
      return done;
    done.json.clear();
    done.pieces.clear();
    done.anchors.clear();
  }
  done.status = decode::TranscodeYaml(text, line, decode::Lists::kCut, done.anchors, keep);
  return done;
}

Result<> YamlBatches::DeliverOldest() {
  Transcoded done = pending_.front().get();
  pending_.pop_front();
  return Deliver(std::move(done));
}

Result<> YamlBatches::Deliver(Transcoded done) {
  if (!done.batch.resumes_list) anchors_.clear();
  if (!done.status) {
    // It may only have lacked an earlier batch's anchors, or be in another encoding.
    done.batch.text = decode::AsUtf8(done.batch.text);
    done = Transcode(std::move(done.batch), std::exchange(anchors_, {}));
    anchors_ = std::move(done.anchors);
  } else {
    for (auto& [name, json] : done.anchors) anchors_[name] = std::move(json);
  }

  std::string_view json = done.json;
  for (const Transcoded::Extent& piece : done.pieces) {
    const bool at_seam = (done.batch.resumes_list && &piece == &done.pieces.front()) ||
                         (done.batch.breaks_list && &piece == &done.pieces.back());
    const bool artificial =
        at_seam && (piece.part == decode::Part::kListStart || piece.part == decode::Part::kListEnd);
    if (!artificial) RETURN_IF_ERROR(sink_({piece.part, json.substr(0, piece.size), piece.line}));
    json.remove_prefix(piece.size);
  }
  return done.status;
}

}  // namespace truestatus::dump
