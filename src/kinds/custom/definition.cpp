#include "kinds/custom/definition.h"

#include <fmt/core.h>
#include <yaml.h>

#include <algorithm>
#include <cctype>
#include <map>
#include <memory>

#include "base/json.h"
#include "base/text.h"
#include "kinds/custom/members.h"

namespace truestatus::kinds {
namespace {

using YamlNode = const yaml_node_t*;
using YamlFields = std::map<std::string_view, YamlNode>;

// Reads one document. It remembers the first mistake, so that its parts need no error handling.
class DefinitionReader {
 public:
  explicit DefinitionReader(yaml_document_t& document) : document_(document) {}

  Definition Read(YamlNode root) {
    Json json = ToJson(root, 0);
    if (mistake_) return {};
    YamlFields fields =
        Fields(root, {"apiVersion", "kind", "plural", "scope", "shortNames", "controller",
                      "children", "counts", "conditions", "done", "failed", "passive", "unless",
                      "minReadySeconds", "observedGeneration", "delay", "nudge"});
    Definition& into = definition_;
    into.names = ReadNames(root, fields);
    for (const YamlNode name : List(fields["shortNames"]))
      into.names.short_names += Lowercase(Text(name)) + ",";
    into.controller = Text(fields["controller"]);
    for (const auto& [name, group] : Pairs(fields["children"]))
      into.children.push_back(ReadGroup(name, group));
    for (const auto& [path, ways] : Pairs(fields["counts"])) {
      CountedField& count = into.counts.emplace_back(CountedField{Path(path)});
      if (!count.path.starts_with("status.")) Mistake(path, "a count is a field of the status");
      for (const YamlNode way : List(ways)) count.ways.push_back(ReadWay(way));
    }
    for (const YamlNode condition : List(fields["conditions"]))
      into.conditions.push_back(ReadCondition(condition));
    in_done_ = true;
    into.done = ReadTests(fields["done"]);
    in_done_ = false;
    into.failed = ReadTests(fields["failed"]);
    into.unless = ReadTests(fields["unless"]);
    ReadSettings(fields);
    into.json = DumpJson(json);
    return std::move(into);
  }

  // Its line, and what is wrong.
  const std::optional<std::pair<size_t, std::string>>& mistake() const { return mistake_; }

 private:
  void Mistake(YamlNode node, std::string cause) {
    if (!mistake_) mistake_ = {node->start_mark.line + 1, std::move(cause)};
  }

  std::string_view Text(YamlNode node) {
    if (node == nullptr) return "";
    if (node->type == YAML_SCALAR_NODE)
      return {reinterpret_cast<const char*>(node->data.scalar.value), node->data.scalar.length};
    Mistake(node, "this should be text, not a list or a map");
    return "";
  }

  bool Flag(YamlNode node) {
    if (node != nullptr && Text(node) != "true" && Text(node) != "false")
      Mistake(node, "this should be true or false");
    return Text(node) == "true";
  }

  // One value stands for a list of it.
  std::vector<YamlNode> List(YamlNode node) {
    if (node == nullptr) return {};
    if (node->type != YAML_SEQUENCE_NODE) return {node};
    std::vector<YamlNode> items;
    for (const int item : std::span(node->data.sequence.items.start, node->data.sequence.items.top))
      items.push_back(yaml_document_get_node(&document_, item));
    return items;
  }

  std::vector<std::pair<YamlNode, YamlNode>> Pairs(YamlNode node) {
    std::vector<std::pair<YamlNode, YamlNode>> pairs;
    if (node != nullptr && node->type != YAML_MAPPING_NODE)
      Mistake(node, "this should be a map of keys to values");
    if (node == nullptr || node->type != YAML_MAPPING_NODE) return pairs;
    std::set<std::string_view> seen;
    for (const yaml_node_pair_t& pair :
         std::span(node->data.mapping.pairs.start, node->data.mapping.pairs.top)) {
      const YamlNode key = yaml_document_get_node(&document_, pair.key);
      if (!seen.insert(Text(key)).second)
        Mistake(key, fmt::format("'{}' is given twice", Text(key)));
      pairs.emplace_back(key, yaml_document_get_node(&document_, pair.value));
    }
    return pairs;
  }

  static std::string Choices(std::string_view word, const std::vector<std::string>& known) {
    const std::optional<std::string> nearest = Nearest(word, known);
    return nearest         ? fmt::format("did you mean '{}'?", *nearest)
           : known.empty() ? "there is none"
                           : "choose from " + Join(known, ", ");
  }

  YamlFields Fields(YamlNode node, const std::vector<std::string>& known) {
    YamlFields fields;
    for (const auto& [key, value] : Pairs(node)) {
      if (std::ranges::count(known, Text(key)) == 0)
        Mistake(key, fmt::format("there is no key '{}'; {}", Text(key), Choices(Text(key), known)));
      fields[Text(key)] = value;
    }
    return fields;
  }

  YamlNode Required(YamlNode parent, YamlFields& fields, std::string_view key) {
    if (fields[key] == nullptr) Mistake(parent, fmt::format("'{}' is missing", key));
    return fields[key];
  }

  // Aliases can make a small file endless.
  Json ToJson(YamlNode node, int depth) {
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

  model::KindSighting ReadNames(YamlNode node, YamlFields& fields) {
    const auto name = [&](std::string_view key, std::string_view also) {
      const std::string_view text = Text(Required(node, fields, key));
      const auto fits = [&](unsigned char letter) {
        return std::isalnum(letter) != 0 ||
               also.find(static_cast<char>(letter)) != std::string_view::npos;
      };
      const bool plain = !text.empty() &&
                         std::isalnum(static_cast<unsigned char>(text.front())) != 0 &&
                         std::ranges::all_of(text, fits);
      if (fields[key] != nullptr && !plain)
        Mistake(fields[key], fmt::format("'{}' cannot be a kind's {}", text, key));
      return std::string(text);
    };
    model::KindSighting names{name("kind", "-"), name("apiVersion", "./-"), name("plural", "-")};
    const std::string_view scope = Text(fields["scope"]);
    names.namespaced = scope != "Cluster";
    if (mistake_) return names;
    if (!scope.empty() && scope != "Cluster" && scope != "Namespaced")
      Mistake(fields["scope"], "the scope is Namespaced or Cluster");
    if (model::KindOf(names.name, names.api_version))
      Mistake(fields["kind"], names.name + " is built in");
    // Under a name of its choice, a definition could otherwise have any resource of the core group
    // read.
    const size_t slashes = std::ranges::count(names.api_version, '/');
    const bool harmless = slashes == 0 && names.plural != "secrets" &&
                          names.plural != "configmaps" && names.name != "Secret" &&
                          names.name != "ConfigMap";
    if (slashes != 1 && !harmless)
      Mistake(fields["apiVersion"],
              "Secrets and ConfigMaps are never read, and any other kind has an apiVersion such as "
              "example.com/v1");
    return names;
  }

  std::optional<size_t> GroupNamed(std::string_view name, YamlNode node) {
    std::vector<std::string> names;
    for (const ChildGroup& group : definition_.children) names.push_back(group.name);
    const auto found = std::ranges::find(names, name);
    if (found != names.end()) return found - names.begin();
    Mistake(node, fmt::format("no group of children before this is named '{}'; {}", name,
                              Choices(name, names)));
    return std::nullopt;
  }

  model::Kind ReadChildKind(YamlNode node, YamlFields& fields) {
    const std::string_view name = Text(Required(node, fields, "kind"));
    std::optional<model::Kind> kind = model::KindOf(name, Text(fields["apiVersion"]));
    if (!kind && fields["apiVersion"] != nullptr) {
      const model::KindSighting names = ReadNames(node, fields);
      if (!mistake_) kind = model::AddCustomKind(names);
    }
    if (kind && (*kind)->judged) return *kind;
    Mistake(
        node,
        fmt::format(
            "'{}' is no built-in kind with a status; a custom one needs its apiVersion and plural",
            name));
    return model::Pod::kKind;
  }

  ChildGroup ReadGroup(YamlNode name, YamlNode node) {
    YamlFields fields =
        Fields(node, {"kind", "apiVersion", "plural", "scope", "label", "of", "where"});
    ChildGroup group{std::string(Text(name)), ReadChildKind(node, fields),
                     std::string(Text(fields["label"]))};
    if (fields["of"] != nullptr) group.of = GroupNamed(Text(fields["of"]), fields["of"]);
    if (group.of && !group.label.empty()) Mistake(node, "give 'label' or 'of', not both");
    if (definition_.names.namespaced && !group.kind->namespaced)
      Mistake(node, "a kind that is in a namespace cannot have children outside of one");
    group.where = ReadTests(fields["where"], group.kind);
    return group;
  }

  WayToCount ReadWay(YamlNode node) {
    if (node->type == YAML_SCALAR_NODE) return {.amount = ReadOperand(node, std::nullopt)};
    YamlFields fields = Fields(node, {"of", "where", "sum", "when"});
    WayToCount way{.when = ReadTests(fields["when"])};
    if (const YamlNode of = Required(node, fields, "of")) way.of = GroupNamed(Text(of), of);
    if (!way.of) return way;
    const model::Kind member = definition_.children[*way.of].kind;
    way.where = ReadTests(fields["where"], member);
    if (fields["sum"] != nullptr) way.amount = ReadOperand(fields["sum"], member);
    return way;
  }

  ConditionRule ReadCondition(YamlNode node) {
    YamlFields fields = Fields(node, {"says", "onlyIf"});
    const Tests says = ReadTests(Required(node, fields, "says"));
    const bool one_field = !says.empty() && says[0].any[0].left.type == Operand::Type::kField;
    if (!one_field) Mistake(node, "'says' should begin with a field of the status");
    return {says, ReadTests(Required(node, fields, "onlyIf"))};
  }

  void ReadSettings(YamlFields& fields) {
    definition_.passive = Flag(fields["passive"]);
    definition_.nudge = Flag(fields["nudge"]);
    if (fields["minReadySeconds"] != nullptr)
      definition_.min_ready = Path(fields["minReadySeconds"]);
    if (const YamlNode observed = fields["observedGeneration"])
      definition_.observed_generation = Text(observed) == "false" ? "" : Path(observed);
    if (const YamlNode delay = fields["delay"]) {
      const std::optional<Duration> time = ParseDuration(Text(delay));
      if (!time) Mistake(delay, "this should be a time such as 90s or 2m");
      definition_.delay = std::chrono::ceil<Seconds>(time.value_or(Duration()));
    }
  }

  // `member` is the kind of the children that it may speak of.
  void Check(const Operand& operand, YamlNode node, std::optional<model::Kind> member) {
    if (operand.type == Operand::Type::kField) definition_.paths.insert(operand.text);
    if (operand.type == Operand::Type::kField || operand.type == Operand::Type::kLiteral) return;
    if (operand.type == Operand::Type::kSize) {
      if (GroupNamed(operand.group, node) && !in_done_)
        Mistake(node, "only 'done' can take the length of a group");
      return;
    }
    if (!member)
      return Mistake(node,
                     "only 'where' and 'sum' can speak of a child; a field of the object begins "
                     "with metadata, spec or status");
    if (operand.type == Operand::Type::kRelated) {
      if (const std::optional<size_t> group = GroupNamed(operand.group, node))
        member = definition_.children[*group].kind;
    }
    if (!IsMemberField(*member, operand.text))
      Mistake(node, fmt::format("'{}' cannot be read of a {}", operand.text, (*member)->name));
  }

  Operand ReadOperand(YamlNode node, std::optional<model::Kind> member) {
    const Result<Operand> operand = ParseOperand(Text(node));
    if (!operand) Mistake(node, operand.error().cause);
    if (operand) Check(*operand, node, member);
    return operand.value_or(Operand());
  }

  std::string Path(YamlNode node) {
    const Operand operand = ReadOperand(node, std::nullopt);
    if (operand.type != Operand::Type::kField)
      Mistake(node, "this should be a path such as status.replicas");
    return operand.text;
  }

  Tests ReadTests(YamlNode node, std::optional<model::Kind> member = std::nullopt) {
    Tests tests;
    for (const YamlNode item : List(node)) {
      const Result<Test> test = ParseTest(Text(item));
      if (!test) {
        Mistake(item, test.error().cause);
        continue;
      }
      for (const Comparison& comparison : test->any) {
        Check(comparison.left, item, member);
        Check(comparison.right, item, member);
      }
      tests.push_back(*test);
    }
    return tests;
  }

  yaml_document_t& document_;
  Definition definition_;
  bool in_done_ = false;
  int nodes_left_ = 5000;
  std::optional<std::pair<size_t, std::string>> mistake_;
};

}  // namespace

Result<std::vector<Definition>> ParseDefinitions(std::string_view text, const std::string& origin) {
  const auto mistake = [&](size_t line, std::string cause) {
    return Fail({ErrorCode::kBadInput,
                 fmt::format("a definition has a mistake at {}:{}", origin, line), std::move(cause),
                 "see docs/custom-kinds.md"});
  };
  yaml_parser_t parser{};
  yaml_parser_initialize(&parser);
  const std::unique_ptr<yaml_parser_t, decltype(&yaml_parser_delete)> parser_owner(
      &parser, yaml_parser_delete);
  yaml_parser_set_input_string(
      &parser, reinterpret_cast<const unsigned char*>(text.empty() ? "" : text.data()),
      text.size());
  std::vector<Definition> definitions;
  while (true) {
    yaml_document_t document{};
    if (yaml_parser_load(&parser, &document) == 0)
      return mistake(parser.problem_mark.line + 1,
                     parser.problem != nullptr ? parser.problem : "it is not YAML");
    const std::unique_ptr<yaml_document_t, decltype(&yaml_document_delete)> owner(
        &document, yaml_document_delete);
    const YamlNode root = yaml_document_get_root_node(&document);
    if (root == nullptr) break;
    if (root->type == YAML_SCALAR_NODE && root->data.scalar.length == 0) continue;
    DefinitionReader reader(document);
    definitions.push_back(reader.Read(root));
    if (const auto& found = reader.mistake()) return mistake(found->first, found->second);
    definitions.back().line = root->start_mark.line + 1;
  }
  if (definitions.empty()) return mistake(1, "the file holds no definition");
  return definitions;
}

}  // namespace truestatus::kinds
