#pragma once

#include <iosfwd>
#include <optional>
#include <string_view>

#include "base/json.h"
#include "report/text.h"
#include "verify/report.h"

// The JSON of docs/check.md. A field may be added, but never changed or removed.
namespace truestatus::report {

// {"apiVersion": "truestatus/v1", "kind": kind}: how each verb's document starts.
Json Document(std::string_view kind);

Json ToJson(const verify::Value& value);
Json ToJson(const verify::Field& field);
Json ToJson(const verify::ObjectRef& object);
Json ToJson(const verify::Blame& blame);
Json ToJson(const verify::Cause& cause);
Json ToJson(const verify::Finding& finding);
Json ToJson(const verify::Incident& incident);
Json ToJson(const model::Gap& gap);
Json ToJson(const model::StaleCache& cache);
Json ToJson(const Origin& origin);  // A document's "cluster".
Json ToJson(const verify::Report& report);

template <typename Items>
Json JsonArray(const Items& items) {
  Json array = Json::array();
  for (const auto& item : items) array.push_back(ToJson(item));
  return array;
}

// Each holds no more than one finding in memory at a time.
void WriteJson(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin = {});
void WriteYaml(std::ostream& out, const verify::Report& report,
               const std::optional<Origin>& origin = {});

}  // namespace truestatus::report
