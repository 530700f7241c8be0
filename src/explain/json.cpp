#include "report/json.h"

#include <array>

#include "base/json.h"
#include "explain/output.h"

namespace truestatus::explain {
namespace {

Json MembersJson(const std::vector<Member>& members) {
  Json array = Json::array();
  for (const Member& member : members) {
    Json& entry = array.emplace_back(Json::object());
    entry["kind"] = member.key.kind->name;
    entry["namespace"] = member.key.ns.view();
    entry["name"] = member.key.name.view();
    if (!member.node.empty()) entry["node"] = member.node.view();
  }
  return array;
}

void AddJudgement(Json& json, const TreeNode& branch) {
  const verify::Judgement& judgement = *branch.judgement;
  if (branch.part == Part::kObject) json["object"] = report::ToJson(judgement.object);
  json["verdict"] = verify::Name(judgement.verdict);
  json["firstWrongHop"] = judgement.verdict == verify::Verdict::kWrong;
  json["fields"] = report::JsonArray(judgement.compared);
}

Json BranchJson(const TreeNode& branch) {
  constexpr std::array<std::string_view, 5> kParts{"object", "container", "fold", "missing",
                                                   "resource"};
  Json json = Json::object();
  const auto add_text = [&](const char* key, const std::string& text) {
    if (!text.empty()) json[key] = text;
  };
  json["type"] = kParts[static_cast<size_t>(branch.part)];
  json["label"] = branch.label;
  json["count"] = branch.count;
  add_text("remark", branch.remark);
  add_text("reported", branch.reported);
  add_text("actual", branch.actual);
  if (branch.judgement) AddJudgement(json, branch);
  if (branch.reason) {
    json["reason"] = {{"code", Name(branch.reason->why)}, {"message", branch.reason->str()}};
  }
  if (!branch.notes.empty()) json["notes"] = branch.notes;
  if (!branch.members.empty()) json["members"] = MembersJson(branch.members);
  json["children"] = Json::array();
  for (const TreeNode& child : branch.children) json["children"].push_back(BranchJson(child));
  return json;
}

}  // namespace

Json ToJson(const Explanation& explanation) {
  Json json = report::Document("Explanation");
  json["now"] = FormatTime(explanation.now);
  json["nowSource"] = verify::Name(explanation.now_source);
  json["object"] = report::ToJson(explanation.object);
  json["verdict"] = verify::Name(explanation.verdict);
  json["tree"] = BranchJson(explanation.root);
  json["findings"] = report::JsonArray(explanation.findings);
  json["gaps"] = report::JsonArray(explanation.gaps);
  return json;
}

}  // namespace truestatus::explain
