#include "serve/metrics.h"

#include <prometheus/metric_family.h>
#include <prometheus/text_serializer.h>

#include <set>

#include "base/text.h"
#include "verify/report.h"

namespace truestatus::serve {

Metrics::Metrics() = default;
Metrics::~Metrics() = default;

Metrics::Family Metrics::Gauge(std::string name, std::string help) {
  families_.push_back({std::move(name), std::move(help), prometheus::MetricType::Gauge, {}});
  return {*this, families_.size() - 1};
}

Metrics::Family Metrics::Counter(std::string name, std::string help) {
  families_.push_back({std::move(name), std::move(help), prometheus::MetricType::Counter, {}});
  return {*this, families_.size() - 1};
}

void Metrics::AddSample(size_t family, double value, const Labels& labels) {
  prometheus::ClientMetric& sample = families_[family].metric.emplace_back();
  sample.gauge.value = value;
  sample.counter.value = value;
  // One label with broken UTF-8 would make Prometheus drop the whole page.
  for (const auto& [name, text] : labels) sample.label.push_back({name, Printable(text)});
}

void Metrics::AddReport(const verify::Report& report, size_t most_namespaces) {
  std::set<std::string> named;
  std::map<Labels, size_t> counts;
  for (const verify::Finding& finding : report.findings) {
    const std::string ns = finding.object.key.ns.str();
    if (named.size() < most_namespaces) named.insert(ns);
    ++counts[{{"rule", std::string(finding.rule)},
              {"verdict", std::string(Name(finding.verdict))},
              {"kind", std::string(finding.object.key.kind->name)},
              {"namespace", named.contains(ns) ? ns : "_other"}}];
  }
  Family findings =
      Gauge("truestatus_findings", "Statuses that disagree with the facts below them.");
  for (const auto& [labels, count] : counts) findings.Add(count, labels);

  Family objects = Gauge("truestatus_objects", "Objects that were judged, by their worst verdict.");
  for (size_t index = 0; index < report.verdicts.size(); ++index) {
    objects.Add(report.verdicts[index],
                {{"verdict", std::string(Name(static_cast<verify::Verdict>(index)))}});
  }
}

Response Metrics::ToResponse() const {
  return Reply(200, prometheus::TextSerializer().Serialize(families_),
               "text/plain; version=0.0.4; charset=utf-8");
}

}  // namespace truestatus::serve
