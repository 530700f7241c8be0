#include "capture/records.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <functional>

#include "base/json.h"
#include "report/json.h"

namespace truestatus::capture {
namespace {

using model::Symbol;

// Each in the order of its enum.
constexpr std::array<std::string_view, 6> kOperators{"In",           "NotIn", "Exists",
                                                     "DoesNotExist", "Gt",    "Lt"};
constexpr std::array<std::string_view, 3> kExtents{"absent", "assumed", "proven"};

template <typename Items, typename Convert>
Json ListOf(const Items& items, Convert convert) {
  Json list = Json::array();
  for (const auto& item : items) list.push_back(std::invoke(convert, item));
  return list;
}

// Remembers the first value that makes no sense, so that readers need no error handling.
class Checked {
 public:
  template <typename Enum, size_t kSize>
  Enum Choice(const Json& record, std::string_view key,
              const std::array<std::string_view, kSize>& names) {
    const auto found = std::ranges::find(names, StringAt(record, {key}));
    Require(found != names.end(), key);
    return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
  }
  model::Kind KindIn(const Json& record) {
    const std::optional<model::Kind> kind = model::KindOf(StringAt(record, {"kind"}));
    Require(kind.has_value(), "kind");
    return kind.value_or(model::Pod::kKind);
  }
  model::ObjectKey Key(const Json& record) {
    return {KindIn(record), Symbol(StringAt(record, {"metadata", "namespace"})),
            Symbol(StringAt(record, {"metadata", "name"}))};
  }
  Time When(const Json& record, std::string_view key) {
    const std::optional<Time> time = ParseTime(StringAt(record, {key}));
    Require(time.has_value(), key);
    return time.value_or(Time());
  }
  Seconds Span(const Json& record, std::string_view key) {
    const int64_t seconds = IntegerAt(record, {key}, -1);
    Require(seconds >= 0 && seconds <= INT32_MAX, key);
    return Seconds(seconds);
  }

  Result<> outcome() const { return outcome_; }

 private:
  void Require(bool holds, std::string_view key) {
    if (holds || !outcome_) return;
    outcome_ = Fail(
        {.code = ErrorCode::kBadInput, .cause = fmt::format("\"{}\" is missing or invalid", key)});
  }

  Result<> outcome_;
};

Json SelectorRecord(const model::Selector& selector) {
  Json labels = Json::object();
  for (const auto& [key, value] : selector.match_labels) labels[key] = value;
  const auto expression = [](const model::Requirement& one) {
    return Json{{"key", one.key.view()},
                {"operator", kOperators.at(static_cast<size_t>(one.op))},
                {"values", ListOf(one.values, &Symbol::view)}};
  };
  return {{"matchLabels", labels}, {"matchExpressions", ListOf(selector.expressions, expression)}};
}

model::Selector ReadSelector(const Json& record, Checked& checked) {
  std::vector<model::Label> labels;
  if (const Json& map = At(record, {"matchLabels"}); map.is_object()) {
    for (const auto& [key, value] : map.get_ref<const Json::object_t&>()) {
      if (value.is_string()) labels.emplace_back(key, value.get_ref<const std::string&>());
    }
  }
  model::Selector selector{model::Labels(std::span(labels))};
  for (const Json& one : ArrayAt(record, {"matchExpressions"})) {
    model::Requirement requirement{Symbol(StringAt(one, {"key"})),
                                   checked.Choice<model::Operator>(one, "operator", kOperators)};
    for (const Json& value : ArrayAt(one, {"values"})) {
      requirement.values.emplace_back(StringAt(value, {}));
    }
    selector.expressions.push_back(std::move(requirement));
  }
  return selector;
}

Json CoverageRecord(const model::Coverage& coverage) {
  Json list = Json::array();
  for (const model::Kind kind : model::AllKinds()) {
    for (const auto& [ns, entry] : coverage.entries(kind)) {
      list.push_back({{"kind", kind->name},
                      {"namespace", ns},
                      {"extent", kExtents.at(static_cast<size_t>(entry.extent))},
                      {"reason", entry.reason}});
    }
  }
  return list;
}

void ReadCoverage(const Json& entry, model::Coverage& coverage, Checked& checked) {
  const model::Kind kind = checked.KindIn(entry);
  const std::string ns = StringAt(entry, {"namespace"});
  if (std::string reason = StringAt(entry, {"reason"}); !reason.empty()) {
    coverage.Failed(kind, ns, std::move(reason));
  } else {
    coverage.Listed(kind, ns, checked.Choice<model::Extent>(entry, "extent", kExtents));
  }
}

verify::Value ReadValue(const Json& value) {
  if (value.is_boolean()) return value.get<bool>();
  if (value.is_number_integer()) return value.get<int64_t>();
  if (value.is_string()) return value.get<std::string>();
  return {};
}

Json SightingsRecord(const verify::Sightings& sightings) {
  Json list = Json::array();
  for (const auto& [unit, seen] : sightings.by_unit()) {
    for (const verify::Sighting& one : seen) {
      list.push_back({{"unit", KeyRecord(unit)},
                      {"rule", one.rule},
                      {"object", KeyRecord(one.object.key)},
                      {"uid", one.object.uid.view()},
                      {"path", one.field.path},
                      {"reported", report::ToJson(one.field.reported)},
                      {"actual", report::ToJson(one.field.actual)},
                      {"sameReportSince", FormatTime(one.same_report_since)},
                      {"sameErrorSince", FormatTime(one.same_error_since)}});
    }
  }
  return list;
}

verify::Sightings ReadSightings(const Json& list, Checked& checked) {
  verify::Sightings::Map by_unit;
  for (const Json& one : list) {
    by_unit[checked.Key(At(one, {"unit"}))].push_back(
        {StringAt(one, {"rule"}),
         {checked.Key(At(one, {"object"})), Symbol(StringAt(one, {"uid"}))},
         {StringAt(one, {"path"}), ReadValue(At(one, {"reported"})),
          ReadValue(At(one, {"actual"}))},
         checked.When(one, "sameReportSince"),
         checked.When(one, "sameErrorSince")});
  }
  return verify::Sightings(std::move(by_unit));
}

Json TakeoverRecord(Time acquired) { return {{"acquired", FormatTime(acquired)}}; }

Json PulseRecord(const std::pair<const model::ObjectKey, model::Heartbeats::Pulse>& entry) {
  const auto& [lease, pulse] = entry;
  return {{"lease", KeyRecord(lease)},
          {"renewed", FormatTime(pulse.renewed.time())},
          {"since", FormatTime(pulse.since.time())},
          {"advanced", pulse.advanced}};
}

model::Heartbeats ReadPulses(const Json& list, Checked& checked) {
  model::Heartbeats::Pulses pulses;
  for (const Json& one : list) {
    pulses[checked.Key(At(one, {"lease"}))] = {
        checked.When(one, "renewed"), checked.When(one, "since"), At(one, {"advanced"}) == true};
  }
  return model::Heartbeats(std::move(pulses));
}

Json UnjudgedRecord(const model::UnjudgedObject& object) {
  return {{"kind", object.kind}, {"namespace", object.ns}, {"name", object.name}};
}

Json ProofRecord(const model::StaleCache& cache) {
  Json record = report::ToJson(cache);
  record["differing"] = ListOf(cache.differing, KeyRecord);
  return record;
}

model::StaleCache ReadProof(const Json& record, Checked& checked) {
  model::StaleCache cache{
      .server = StringAt(record, {"server"}),
      .resource = StringAt(record, {"resource"}),
      .staleness = checked.Choice<model::Staleness>(record, "staleness", model::kStalenessNames),
      .witness = StringAt(record, {"witness"}),
      .true_version = StringAt(record, {"trueVersion"}),
      .cached_version = StringAt(record, {"cachedVersion"}),
      .least_lag = checked.Span(record, "leastLagSeconds")};
  cache.kind = model::KindSpelled(cache.resource);
  for (const Json& key : ArrayAt(record, {"differing"}))
    cache.differing.push_back(checked.Key(key));
  return cache;
}

}  // namespace

Json KeyRecord(const model::ObjectKey& key) {
  const model::KindInfo& info = *key.kind;
  return {{"apiVersion", info.api_version},
          {"kind", info.name},
          {"metadata", {{"namespace", key.ns.view()}, {"name", key.name.view()}}}};
}

Result<model::ObjectKey> ReadKey(const Json& record) {
  Checked checked;
  const model::ObjectKey key = checked.Key(record);
  return checked.outcome().map([&] { return key; });
}

Json HeadRecord(const live::Request& request) {
  const auto target = [](const verify::Target& one) {
    return Json{{"kind", one.kind->name}, {"namespace", one.ns}, {"name", one.name}};
  };
  const auto ignore = [](const verify::Ignore& one) {
    return Json{{"rule", one.rule}, {"kind", one.kind}, {"namespace", one.ns}, {"name", one.name}};
  };
  const verify::Scope& scope = request.scope;
  return {{"kind", "truestatus-capture"},
          {"version", kFormatVersion},
          {"release", TRUESTATUS_VERSION},
          {"scope",
           {{"namespace", scope.ns},
            {"targets", ListOf(scope.targets, target)},
            {"unjudged", ListOf(scope.unjudged, UnjudgedRecord)},
            {"selector", scope.selector ? SelectorRecord(*scope.selector) : Json()}}},
          {"graceSeconds", request.grace.count()},
          {"ignores", ListOf(request.ignores, ignore)}};
}

Result<> ReadHead(const Json& record, Capture& capture) {
  Checked checked;
  capture.examination.cluster.early_capture = !record.contains("release");
  capture.scope.ns = StringAt(record, {"scope", "namespace"});
  for (const Json& one : ArrayAt(record, {"scope", "targets"})) {
    capture.scope.targets.push_back(
        {checked.KindIn(one), StringAt(one, {"name"}), StringAt(one, {"namespace"})});
  }
  for (const Json& one : ArrayAt(record, {"scope", "unjudged"})) {
    capture.scope.unjudged.push_back(
        {StringAt(one, {"kind"}), StringAt(one, {"namespace"}), StringAt(one, {"name"})});
  }
  if (const Json& selector = At(record, {"scope", "selector"}); !selector.is_null()) {
    capture.scope.selector = ReadSelector(selector, checked);
  }
  verify::Options& options = capture.examination.options;
  options.grace = checked.Span(record, "graceSeconds");
  for (const Json& one : ArrayAt(record, {"ignores"})) {
    options.ignores.push_back({StringAt(one, {"rule"}), StringAt(one, {"kind"}),
                               StringAt(one, {"namespace"}), StringAt(one, {"name"})});
  }
  return checked.outcome();
}

Json EndRecord(const verify::Examination& examination) {
  const model::Cluster& cluster = examination.cluster;
  return {{"kind", "end"},
          {"now", FormatTime(examination.options.now)},
          {"serverVersion", cluster.server_version},
          {"coverage", CoverageRecord(cluster.coverage)},
          {"sightings", SightingsRecord(examination.sightings)},
          {"takeovers", ListOf(examination.sightings.takeovers(), TakeoverRecord)},
          {"heartbeats", ListOf(cluster.heartbeats.pulses(), PulseRecord)},
          {"staleCaches", ListOf(cluster.stale_caches, ProofRecord)}};
}

Result<> ReadEnd(const Json& record, verify::Examination& examination) {
  Checked checked;
  model::Cluster& cluster = examination.cluster;
  examination.options.now = checked.When(record, "now");
  cluster.server_version = StringAt(record, {"serverVersion"});
  for (const Json& entry : ArrayAt(record, {"coverage"})) {
    ReadCoverage(entry, cluster.coverage, checked);
  }
  examination.sightings = ReadSightings(ArrayAt(record, {"sightings"}), checked);
  for (const Json& takeover : ArrayAt(record, {"takeovers"})) {
    examination.sightings.RecordTakeover(checked.When(takeover, "acquired"));
  }
  cluster.heartbeats = ReadPulses(ArrayAt(record, {"heartbeats"}), checked);
  for (const Json& proof : ArrayAt(record, {"staleCaches"})) {
    cluster.stale_caches.push_back(ReadProof(proof, checked));
  }
  return checked.outcome();
}

}  // namespace truestatus::capture
