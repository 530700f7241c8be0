#include "capture/records.h"

#include <algorithm>
#include <array>
#include <functional>
#include <span>

#include "base/json.h"
#include "base/text.h"
#include "decode/documents.h"
#include "decode/fields.h"
#include "kinds/custom/catalog.h"
#include "model/descriptor.h"
#include "report/json.h"

namespace truestatus::capture {
namespace {

using decode::Value;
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

std::string TextOf(const Value& value) { return std::string(value.Text()); }

// Unlike the readers of objects, these take a missing member for a fault.
template <typename Enum>
Enum ReadChoice(const Value& value, std::span<const std::string_view> names) {
  const auto found = std::ranges::find(names, value.Text());
  if (found == names.end()) value.Reject("one of the names that the format gives it");
  return static_cast<Enum>(found == names.end() ? 0 : found - names.begin());
}

Time ReadTime(const Value& value) {
  const std::optional<Time> time = ParseTime(value.Text());
  if (!time) value.Reject("a time");
  return time.value_or(Time());
}

Seconds ReadSeconds(const Value& value) {
  if (value.Count(-1) < 0) value.Reject("a number of seconds");
  return Seconds(value.Count());
}

model::Kind ReadKind(const Value& record) {
  const std::optional<model::Kind> kind =
      model::Reference{record["apiVersion"].Name(), record["kind"].Name(), model::Symbol("any")}
          .any_kind();
  if (!kind) record["kind"].Reject("a kind that this release reads");
  return kind.value_or(model::Pod::kKind);
}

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

Json CoverageRecord(const model::Coverage& coverage) {
  Json list = Json::array();
  for (const model::Kind kind : model::AllKinds()) {
    for (const auto& [ns, entry] : coverage.entries(kind)) {
      list.push_back({{"kind", kind->id()},
                      {"namespace", ns},
                      {"extent", kExtents.at(static_cast<size_t>(entry.extent))},
                      {"reason", entry.reason}});
    }
  }
  return list;
}

void ReadCoverage(const Value& entry, model::Coverage& coverage) {
  const std::string_view ns = entry["namespace"].Text();
  if (std::string reason = TextOf(entry["reason"]); !reason.empty()) {
    coverage.Failed(ReadKind(entry), ns, std::move(reason));
  } else {
    coverage.Listed(ReadKind(entry), ns, ReadChoice<model::Extent>(entry["extent"], kExtents));
  }
}

verify::Value ReadCompared(const Value& value) {
  if (!value) return {};
  if (value.is_text()) return TextOf(value);
  const std::optional<int64_t> number = ParseInteger(value.Text());
  return number ? verify::Value(*number) : verify::Value(value.Flag());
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

verify::Sightings ReadSightings(const Value& list) {
  verify::Sightings::Map by_unit;
  list.ForEach([&](const Value& one) {
    by_unit[ReadKey(one["unit"])].push_back(
        {TextOf(one["rule"]),
         {ReadKey(one["object"]), one["uid"].Name()},
         {TextOf(one["path"]), ReadCompared(one["reported"]), ReadCompared(one["actual"])},
         ReadTime(one["sameReportSince"]),
         ReadTime(one["sameErrorSince"])});
  });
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

model::Heartbeats ReadPulses(const Value& list) {
  model::Heartbeats::Pulses pulses;
  list.ForEach([&](const Value& one) {
    pulses[ReadKey(one["lease"])] = {ReadTime(one["renewed"]), ReadTime(one["since"]),
                                     one["advanced"].Flag()};
  });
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

model::StaleCache ReadProof(const Value& record) {
  const std::vector<model::Kind> kinds = model::KindsSpelled(record["resource"].Text());
  return {.server = TextOf(record["server"]),
          .resource = TextOf(record["resource"]),
          .staleness = ReadChoice<model::Staleness>(record["staleness"], model::kStalenessNames),
          .witness = TextOf(record["witness"]),
          .true_version = TextOf(record["trueVersion"]),
          .cached_version = TextOf(record["cachedVersion"]),
          .least_lag = ReadSeconds(record["leastLagSeconds"]),
          .kind = kinds.empty() ? std::nullopt : std::optional(kinds.front()),
          .differing = record["differing"].Map(ReadKey)};
}

}  // namespace

Json KeyRecord(const model::ObjectKey& key) {
  return {{"apiVersion", key.kind->api_version},
          {"kind", key.kind->name},
          {"metadata", {{"namespace", key.ns.view()}, {"name", key.name.view()}}}};
}

model::ObjectKey ReadKey(const Value& record) {
  return {ReadKind(record), record["metadata"]["namespace"].Name(),
          record["metadata"]["name"].Name()};
}

Json DefinitionRecord(model::Kind kind) {
  return {{"kind", "definition"},
          {"definition", ParseJson(model::DescriptorOf(kind).definition).value()}};
}

void ReadDefinition(const Value& record) {
  const Result<> defined = kinds::Define(record["definition"].Json(), "");
  if (!defined)
    record["definition"].Reject("a definition of a kind (" + defined.error().cause + ")");
}

Json HeadRecord(const live::Request& request) {
  const auto target = [](const verify::Target& one) {
    return Json{{"kind", one.kind->id()}, {"namespace", one.ns}, {"name", one.name}};
  };
  const auto ignore = [](const verify::Ignore& one) {
    return Json{{"rule", one.rule}, {"kind", one.kind}, {"namespace", one.ns}, {"name", one.name}};
  };
  const verify::Scope& scope = request.scope;
  Json definitions = Json::array();
  for (const verify::Target& one : scope.targets) {
    if (one.kind->custom) definitions.push_back(DefinitionRecord(one.kind));
  }
  return {{"kind", decode::kCaptureKind},
          {"version", kFormatVersion},
          {"release", TRUESTATUS_VERSION},
          {"definitions", definitions},
          {"scope",
           {{"namespace", scope.ns},
            {"targets", ListOf(scope.targets, target)},
            {"unjudged", ListOf(scope.unjudged, UnjudgedRecord)},
            {"selector", scope.selector ? SelectorRecord(*scope.selector) : Json()}}},
          {"graceSeconds", request.grace.count()},
          {"ignores", ListOf(request.ignores, ignore)}};
}

void ReadHead(const Value& record, Capture& capture) {
  record["definitions"].ForEach(ReadDefinition);
  capture.examination.cluster.early_capture = !record["release"];
  const Value scope = record["scope"];
  capture.scope.ns = scope["namespace"].Text();
  capture.scope.targets = scope["targets"].Map([](const Value& one) {
    return verify::Target{ReadKind(one), TextOf(one["name"]), TextOf(one["namespace"])};
  });
  capture.scope.unjudged = scope["unjudged"].Map([](const Value& one) {
    return model::UnjudgedObject{TextOf(one["kind"]), TextOf(one["namespace"]),
                                 TextOf(one["name"])};
  });
  if (scope["selector"]) capture.scope.selector = decode::ReadSelector(scope["selector"]);
  scope["selector"]["matchExpressions"].ForEach(
      [](const Value& one) { ReadChoice<model::Operator>(one["operator"], kOperators); });
  verify::Options& options = capture.examination.options;
  options.grace = ReadSeconds(record["graceSeconds"]);
  options.ignores = record["ignores"].Map([](const Value& one) {
    return verify::Ignore{TextOf(one["rule"]), TextOf(one["kind"]), TextOf(one["namespace"]),
                          TextOf(one["name"])};
  });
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

void ReadEnd(const Value& record, verify::Examination& examination) {
  model::Cluster& cluster = examination.cluster;
  examination.options.now = ReadTime(record["now"]);
  cluster.server_version = record["serverVersion"].Text();
  record["coverage"].ForEach([&](const Value& entry) { ReadCoverage(entry, cluster.coverage); });
  examination.sightings = ReadSightings(record["sightings"]);
  record["takeovers"].ForEach(
      [&](const Value& one) { examination.sightings.RecordTakeover(ReadTime(one["acquired"])); });
  cluster.heartbeats = ReadPulses(record["heartbeats"]);
  cluster.stale_caches = record["staleCaches"].Map(ReadProof);
}

}  // namespace truestatus::capture
