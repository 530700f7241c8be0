#include "dump/yaml_stream.h"

#include <fmt/core.h>

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "base/text.h"
#include "decode/yaml.h"
#include "dump/lines.h"
#include "dump/pipeline.h"
#include "dump/yaml_outline.h"

namespace truestatus::dump {
namespace {

using decode::Part;

constexpr size_t kLargestUncutYaml = 2 * decode::kLargestObject;

// Whole documents, but that a list may be broken between two items at either end.
struct Batch {
  std::string text;
  size_t first_line = 1;
  bool resumes_list = false;
  bool breaks_list = false;

  // What Transcode makes of it.
  std::vector<std::pair<decode::Piece, std::string>> pieces;
  decode::Anchors anchors;
  Result<> status;
};

void Transcode(Batch& batch) {
  batch.pieces.clear();
  batch.status = decode::TranscodeYaml(batch.text, batch.first_line, decode::Lists::kCut,
                                       batch.anchors, [&](const decode::Piece& piece) {
                                         batch.pieces.emplace_back(piece, piece.json);
                                         return Result<>();
                                       });
}

// Joins the batches of one text again.
class YamlStream {
 public:
  explicit YamlStream(const decode::PieceSink& sink) : sink_(sink) {}

  Result<> Add(Batch batch) {
    // Only one batch of great size is held at a time.
    if (batch.text.size() > 4 * decode::kMebibyte) return Drain(batch, false);
    const auto held = std::make_shared<Batch>(std::move(batch));
    return pipeline_.Add([held] { Transcode(*held); },
                         [this, held] { return Deliver(*held, false); });
  }

  Result<> Drain(Batch& batch, bool ends_text) {
    Transcode(batch);
    RETURN_IF_ERROR(pipeline_.Drain());
    return Deliver(batch, ends_text);
  }

  // For a fault in the text, which comes after any in the batches that are under way.
  Result<> Abandon(size_t line, std::string_view cause) {
    RETURN_IF_ERROR(pipeline_.Drain());
    return decode::MalformedAt(line, cause);
  }

 private:
  Result<> Deliver(Batch& done, bool ends_text) {
    if (!done.resumes_list) anchors_.clear();
    if (!done.status && !anchors_.empty()) {  // It may only have lacked an earlier batch's anchors.
      done.anchors = std::exchange(anchors_, {});
      Transcode(done);
    }
    for (auto& [name, json] : done.anchors) anchors_[name] = std::move(json);

    auto& pieces = done.pieces;
    if (ends_text && done.status && !pieces.empty()) {
      const bool in_items =
          pieces.back().second == R"({"items":[]})" || pieces.back().second == "{}";
      pieces.back().first.open_ended = in_items || pieces.back().first.part == Part::kWhole;
      if (in_items && pieces.size() > 1) pieces.end()[-2].first.open_ended = true;
    }
    for (size_t at = 0; at < pieces.size(); ++at) {
      auto& [piece, json] = pieces[at];
      const bool seam =
          (done.resumes_list && at == 0) ||
          (done.breaks_list && at + 1 == pieces.size() && piece.part == Part::kListEnd);
      piece.json = json;
      if (!seam) RETURN_IF_ERROR(sink_(piece));
    }
    return done.status;
  }

  const decode::PieceSink& sink_;
  decode::Anchors anchors_;  // Of the list that is broken.
  Pipeline pipeline_;
};

}  // namespace

Result<> ReadYaml(Input& input, size_t& line, const decode::PieceSink& sink, size_t batch_bytes) {
  using enum Outline::Role;
  YamlStream stream(sink);
  Batch batch{.first_line = line};
  Outline outline;
  bool at_line_start = true;
  for (std::string_view text = input.PeekLine(); !text.empty(); text = input.PeekLine()) {
    const Outline::Role role = at_line_start ? outline.RoleOf(text) : kInside;
    if (role == kOutside && !batch.text.empty()) break;
    if (role == kIntruder) {
      return stream.Abandon(line,
                            "it does not fit into the YAML around it, like the rest of a "
                            "wrapped line or a pager's prompt");
    }
    if (role != kInside && batch.text.size() >= batch_bytes) {
      const bool in_list = batch.breaks_list = role == kItem;
      Batch next{in_list ? outline.list_opening() : "", line - (in_list ? 1 : 0), in_list};
      next.text.reserve(batch_bytes + batch_bytes / 4);
      RETURN_IF_ERROR(stream.Add(std::exchange(batch, std::move(next))));
    }
    if (batch.text.size() > kLargestUncutYaml) {
      return stream.Abandon(
          line, fmt::format("a YAML object, or a list in flow style, is larger than the limit of "
                            "{} MiB",
                            kLargestUncutYaml / decode::kMebibyte));
    }
    batch.text.append(text);
    input.Take(text.size());
    at_line_start = text.ends_with('\n');
    if (at_line_start) ++line;
  }
  if (Trim(batch.text).ends_with(kFence)) {
    return stream.Abandon(line - (at_line_start ? 1 : 0), kFenceOnData);
  }
  return stream.Drain(batch, true);
}

}  // namespace truestatus::dump
