#include "kinds/custom/yaml_reader.h"

#include <fmt/core.h>

#include <algorithm>
#include <memory>
#include <set>
#include <span>

#include "base/text.h"

namespace truestatus::kinds {

void YamlReader::Mistake(YamlNode node, std::string cause) {
  if (!mistake_) mistake_ = {node->start_mark.line + 1, std::move(cause)};
}

std::string_view YamlReader::Text(YamlNode node) {
  if (node == nullptr) return "";
  if (node->type == YAML_SCALAR_NODE)
    return {reinterpret_cast<const char*>(node->data.scalar.value), node->data.scalar.length};
  Mistake(node, "this should be text, not a list or a map");
  return "";
}

bool YamlReader::Flag(YamlNode node) {
  if (node != nullptr && Text(node) != "true" && Text(node) != "false")
    Mistake(node, "this should be true or false");
  return Text(node) == "true";
}

std::vector<YamlNode> YamlReader::List(YamlNode node) {
  if (node == nullptr) return {};
  if (node->type != YAML_SEQUENCE_NODE) return {node};
  std::vector<YamlNode> items;
  for (const int item : std::span(node->data.sequence.items.start, node->data.sequence.items.top))
    items.push_back(yaml_document_get_node(&document_, item));
  return items;
}

std::vector<std::pair<YamlNode, YamlNode>> YamlReader::Pairs(YamlNode node) {
  std::vector<std::pair<YamlNode, YamlNode>> pairs;
  if (node != nullptr && node->type != YAML_MAPPING_NODE)
    Mistake(node, "this should be a map of keys to values");
  if (node == nullptr || node->type != YAML_MAPPING_NODE) return pairs;
  std::set<std::string_view> seen;
  for (const yaml_node_pair_t& pair :
       std::span(node->data.mapping.pairs.start, node->data.mapping.pairs.top)) {
    const YamlNode key = yaml_document_get_node(&document_, pair.key);
    if (!seen.insert(Text(key)).second) Mistake(key, fmt::format("'{}' is given twice", Text(key)));
    pairs.emplace_back(key, yaml_document_get_node(&document_, pair.value));
  }
  return pairs;
}

std::string YamlReader::Choices(std::string_view word, const std::vector<std::string>& known) {
  const std::optional<std::string> nearest = Nearest(word, known);
  return nearest         ? fmt::format("did you mean '{}'?", *nearest)
         : known.empty() ? "there is none"
                         : "choose from " + Join(known, ", ");
}

YamlFields YamlReader::Fields(YamlNode node, const std::vector<std::string>& known) {
  YamlFields fields;
  for (const auto& [key, value] : Pairs(node)) {
    if (std::ranges::count(known, Text(key)) == 0)
      Mistake(key, fmt::format("there is no key '{}'; {}", Text(key), Choices(Text(key), known)));
    fields[Text(key)] = value;
  }
  return fields;
}

YamlNode YamlReader::Required(YamlNode parent, YamlFields& fields, std::string_view key) {
  if (fields[key] == nullptr) Mistake(parent, fmt::format("'{}' is missing", key));
  return fields[key];
}

// Aliases can make a small file endless.
Json YamlReader::ToJson(YamlNode node, int depth) {
  constexpr int kDeepest = 8;
  if (depth > kDeepest || --nodes_left_ < 0)
    Mistake(node, "it is too large or too deep for a definition");
  if (mistake_) return {};
  if (node->type == YAML_SCALAR_NODE)
    return Text(node) == "true" || Text(node) == "false" ? Json(Flag(node)) : Json(Text(node));
  Json json = node->type == YAML_SEQUENCE_NODE ? Json::array() : Json::object();
  if (json.is_array()) {
    for (const YamlNode item : List(node)) json.push_back(ToJson(item, depth + 1));
  } else {
    for (const auto& [key, value] : Pairs(node)) json[Text(key)] = ToJson(value, depth + 1);
  }
  return json;
}

std::optional<YamlMistake> ForEachYamlDocument(
    std::string_view text,
    const std::function<std::optional<YamlMistake>(yaml_document_t&, YamlNode root)>& read) {
  yaml_parser_t parser{};
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser_owner(
      &parser, yaml_parser_delete);
  yaml_parser_set_input_string(
      &parser, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
      text.size());
  while (true) {
    yaml_document_t document{};
    if (yaml_parser_load(&parser, &document) == 0)
      return YamlMistake{parser.problem_mark.line + 1,
                         parser.problem != nullptr ? parser.problem : "it is not YAML"};
    const std::unique_ptr<yaml_document_t, decltype(&yaml_document_delete)> owner(
        &document, yaml_document_delete);
    const YamlNode root = yaml_document_get_root_node(&document);
    if (root == nullptr) return std::nullopt;
    if (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0) continue;
    if (std::optional<YamlMistake> mistake = read(document, root)) return mistake;
  }
}

}  // namespace truestatus::kinds
