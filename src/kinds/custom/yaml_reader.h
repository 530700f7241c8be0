#pragma once

#include <yaml.h>

#include <functional>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "base/json.h"

// YAML that a person has written, so each mistake names its line.
namespace truestatus::kinds {

using YamlNode = const yaml_node_t*;  // Null for one that is left out.
using YamlFields = std::map<std::string_view, YamlNode>;

struct YamlMistake {
  size_t line = 0;
  std::string cause;
};

// Reads one document. It remembers the first mistake, so that its callers need no error handling.
class YamlReader {
 public:
  explicit YamlReader(yaml_document_t& document) : document_(document) {}

  const std::optional<YamlMistake>& mistake() const { return mistake_; }

 protected:
  void Mistake(YamlNode node, std::string cause);
  static std::string Choices(std::string_view word, const std::vector<std::string>& known);

  std::string_view Text(YamlNode node);
  bool Flag(YamlNode node);
  std::vector<YamlNode> List(YamlNode node);  // One value stands for a list of it.
  std::vector<std::pair<YamlNode, YamlNode>> Pairs(YamlNode node);
  YamlFields Fields(YamlNode node, const std::vector<std::string>& known);
  YamlNode Required(YamlNode parent, YamlFields& fields, std::string_view key);
  Json ToJson(YamlNode node, int depth = 0);

 private:
  yaml_document_t& document_;
  int nodes_left_ = 5000;
  std::optional<YamlMistake> mistake_;
};

// Those that are not empty, up to the first mistake.
std::optional<YamlMistake> ForEachYamlDocument(
    std::string_view text,
    const std::function<std::optional<YamlMistake>(yaml_document_t&, YamlNode root)>& read);

}  // namespace truestatus::kinds
