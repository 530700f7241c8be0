#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "decode/bounds.h"
#include "decode/yaml.h"

namespace truestatus::decode {

// Turns YAML's nodes, as a parser meets them, into pieces of JSON.
class YamlBuilder {
 public:
  YamlBuilder(Lists lists, Anchors& anchors, const PieceSink& sink)
      : lists_(lists), anchors_(anchors), sink_(sink) {}

  // Where the nodes that follow start.
  void MoveTo(size_t line) { line_ = line; }

  // `typed` if it may be other than text: it has no quotes, or a tag says so.
  Result<> Scalar(std::string_view text, bool typed, std::string_view anchor);
  Result<> Alias(std::string_view name);
  Result<> Open(bool is_map, std::string_view anchor);
  Result<> Close();

 private:
  struct Level {
    bool is_map = false;
    bool is_cut = false;  // Its elements are items, each a piece of its own.
    bool merges = false;
    size_t start = 0;  // In json_.
    size_t nodes = 0;
    std::string anchor;
  };

  bool AtKey() const;
  bool AtItems() const;
  void StartNode();
  Result<> EndNode(size_t start, std::string_view anchor);
  Result<> StartList();
  Result<> Merge(size_t start);
  Result<> Spend(size_t bytes);
  Result<> Emit(Part part) const { return sink_({part, json_, piece_line_}); }

  Lists lists_;
  Anchors& anchors_;
  const PieceSink& sink_;
  std::string json_;
  std::vector<Level> levels_;
  size_t line_ = 0;
  size_t piece_line_ = 0;
  size_t allowance_ = kAliasAllowance;
  bool had_items_ = false;
};

}  // namespace truestatus::decode
