#include "report/json.h"

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <utility>

#include "base/json.h"
#include "fleet/output.h"

namespace truestatus::fleet {
namespace {

// Counts are added up, lists are joined with each entry marked, and the rest is the first's.
void Merge(Json& whole, Json part, const std::string& context) {
  if (part.is_object()) {
    for (const auto& field : part.items())
      Merge(whole[field.key()], std::move(field.value()), context);
  } else if (part.is_array()) {
    for (Json& entry : part) {
      if (entry.is_object()) entry["context"] = context;
      if (entry.is_string()) entry = context + ": " + entry.get<std::string>();
      whole.push_back(std::move(entry));
    }
  } else if (whole.is_null()) {
    whole = std::move(part);
  } else if (part.is_number()) {
    whole = whole.get<int64_t>() + part.get<int64_t>();
  }
}

// An incident names its findings by their positions.
void Renumber(Json& document, const std::function<size_t(size_t)>& moved_to) {
  if (!document.contains("incidents")) return;
  for (Json& incident : document["incidents"]) {
    for (Json& position : incident["findings"]) position = moved_to(position.get<size_t>());
  }
}

// Returns where each entry went.
std::vector<size_t> PutWorstFirst(Json& document, const char* list, const char* field) {
  if (!document.contains(list)) return {};
  // A finding's verdicts, and a cause's impacts.
  constexpr std::array<std::string_view, 8> kWorstFirst{"wrong",  "suspect", "settling", "unknown",
                                                        "outage", "down",    "degraded", "stuck"};
  Json entries = std::exchange(document[list], Json::array());
  std::vector<size_t> order(entries.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](size_t at) {
    return std::ranges::find(kWorstFirst, StringAt(entries[at], {field})) - kWorstFirst.begin();
  });
  std::vector<size_t> positions(order.size());
  for (const size_t from : order) {
    positions[from] = document[list].size();
    document[list].push_back(std::move(entries[from]));
  }
  return positions;
}

Json GapOf(const Member& member, ErrorCode code) {
  const bool refused = code == ErrorCode::kForbidden || code == ErrorCode::kUnauthorized;
  const char* const reason = code == ErrorCode::kUnreachable ? "unreachable"
                             : refused                       ? "forbidden"
                                                             : "failed";
  Json gap = report::ToJson(model::Gap{.ns = member.ns, .reason = reason});
  gap["detail"] = member.Headline();
  gap["context"] = member.origin.context;
  return gap;
}

}  // namespace

Json ToJson(Members members, Json blank) {
  Json whole = std::move(blank);
  Json clusters = Json::array();
  bool dated = false;
  for (const Member& member : members) {
    Json& cluster = clusters.emplace_back(report::ToJson(member.origin));
    cluster["namespace"] = member.ns;
    cluster["aliases"] = member.aliases;
    cluster["state"] = Name(member.answer.state);
    cluster["headline"] = member.Headline();
    if (member.answer.error) whole["gaps"].push_back(GapOf(member, member.answer.error->code));
    std::optional<Json> part = ParseJson(member.answer.out);
    if (!part) continue;
    for (const char* own : {"now", "summary", "counts"}) {
      if (part->contains(own)) cluster[own] = (*part)[own];
    }
    if (!std::exchange(dated, true)) whole["now"] = whole["nowSource"] = nullptr;
    part->erase("cluster");
    Renumber(*part, [&](size_t at) { return at + ArrayAt(whole, {"findings"}).size(); });
    Merge(whole, *std::move(part), member.origin.context);
  }
  const std::vector<size_t> positions = PutWorstFirst(whole, "findings", "verdict");
  Renumber(whole, [&](size_t at) { return positions.at(at); });
  PutWorstFirst(whole, "causes", "impact");
  whole["clusters"] = std::move(clusters);
  return whole;
}

}  // namespace truestatus::fleet
