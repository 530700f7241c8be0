#include "kinds/custom/definition.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>

#include "base/json.h"
#include "base/text.h"
#include "kinds/custom/members.h"
#include "kinds/custom/yaml_reader.h"

namespace truestatus::kinds {
namespace {

class DefinitionReader : public YamlReader {
 public:
  using YamlReader::YamlReader;

  Definition Read(YamlNode root) {
    Json json = ToJson(root);
    if (mistake()) return {};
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
    into.line = root->start_mark.line + 1;
    return std::move(into);
  }

 private:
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
    if (mistake()) return names;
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
      if (!mistake()) kind = model::AddCustomKind(names);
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

  Definition definition_;
  bool in_done_ = false;
};

}  // namespace

Result<std::vector<Definition>> ParseDefinitions(std::string_view text, const std::string& origin) {
  std::vector<Definition> definitions;
  std::optional<YamlMistake> mistake =
      ForEachYamlDocument(text, [&](yaml_document_t& document, YamlNode root) {
        DefinitionReader reader(document);
        definitions.push_back(reader.Read(root));
        return reader.mistake();
      });
  if (!mistake && definitions.empty()) mistake = YamlMistake{1, "the file holds no definition"};
  if (!mistake) return definitions;
  return Fail({ErrorCode::kBadInput,
               fmt::format("a definition has a mistake at {}:{}", origin, mistake->line),
               mistake->cause, "see docs/custom-kinds.md"});
}

}  // namespace truestatus::kinds
