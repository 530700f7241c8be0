#include "decode/json_batch.h"

#include "decode/fields.h"
#include "decode/parsed.h"

namespace truestatus::decode {
namespace {

Parsed DecodeAhead(const Value& value) {
  const std::optional<model::Kind> kind =
      model::KindOf(value.Peek("kind").PeekText(), value.Peek("apiVersion").PeekText());
  if (!kind) return {value};
  Result<model::Object> object = ReadObject(value, *kind);
  return object ? Parsed{value, *std::move(object)} : Parsed{value};
}

}  // namespace

struct JsonBatch::Results {
  Parser parser;
  std::vector<Parsed> parsed;
};

JsonBatch::JsonBatch() = default;
JsonBatch::~JsonBatch() = default;

void JsonBatch::Add(const Piece& piece) {
  text_.append(text_.empty() ? "[" : ",").append(piece.json);
  pieces_.emplace_back(piece, piece.json.size());
}

void JsonBatch::Parse() {
  if (!results_) results_ = std::make_unique<Results>();
  const size_t size = text_.append("]").size();
  text_.append(simdjson::SIMDJSON_PADDING, ' ');
  const Result<Value> all =
      results_->parser.Parse({text_.data(), size}, simdjson::SIMDJSON_PADDING);
  if (all && all->size() == pieces_.size()) results_->parsed = all->Map(DecodeAhead);
}

Result<> JsonBatch::Deliver(const PieceSink& sink) {
  std::vector<Parsed> parsed;
  if (results_) parsed.swap(results_->parsed);
  Result<> delivered;
  for (size_t at = 0, start = 1; at < pieces_.size() && delivered; ++at) {
    auto& [piece, size] = pieces_[at];
    piece.json = {&text_[start], size};
    piece.slack = text_.size() - start - size;
    if (!parsed.empty()) piece.parsed = &parsed[at];
    delivered = sink(piece);
    start += size + 1;
  }
  text_.clear();
  pieces_.clear();
  return delivered;
}

}  // namespace truestatus::decode
