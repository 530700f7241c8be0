#include "serve/metrics.h"

#include <prometheus/text_serializer.h>

#include <set>

#include "base/text.h"

namespace truestatus::serve {

Metrics& Metrics::Family(const std::string& name, const std::string& help) {
  using Type = prometheus::MetricType;
  families_.push_back({name, help, name.ends_with("_total") ? Type::Counter : Type::Gauge});
  return *this;
}

Metrics& Metrics::Add(double value, const Labels& labels) {
  prometheus::ClientMetric& sample = families_.back().metric.emplace_back();
  sample.gauge.value = sample.counter.value = value;
  // One label with broken UTF-8 would make Prometheus drop the whole page.
  for (const auto& [name, text] : labels) sample.label.push_back({name, Printable(text)});
  return *this;
}

void Metrics::AddCounter(const Counter& counter) {
  Family(counter.name_, counter.help_);
  const std::scoped_lock lock(counter.mutex_);
  for (const auto& [value, n] : counter.counts_) Add(n, {{counter.label_, std::string(value)}});
}

void Metrics::AddReport(const verify::Report& report, size_t most_namespaces) {
  std::set<std::string> named;
  std::map<Labels, size_t> counts;
  for (const verify::Finding& finding : report.findings) {
    const std::string ns = finding.object.key.ns.str();
    if (named.size() < most_namespaces) named.insert(ns);
    ++counts[{{"rule", std::string(finding.rule)},
              {"verdict", std::string(Name(finding.verdict))},
              {"kind", finding.object.key.kind->id()},
              {"namespace", named.contains(ns) ? ns : "_other"}}];
  }
  Family("truestatus_findings", "Statuses that disagree with the facts below them.");
  for (const auto& [labels, count] : counts) Add(count, labels);

  Family("truestatus_objects", "Objects that were judged, by their worst verdict.");
  for (size_t index = 0; index < report.verdicts.size(); ++index) {
    Add(report.verdicts[index],
        {{"verdict", std::string(Name(static_cast<verify::Verdict>(index)))}});
  }
}

Response Metrics::ToResponse() const {
  return Reply(200, prometheus::TextSerializer().Serialize(families_),
               "text/plain; version=0.0.4; charset=utf-8");
}

}  // namespace truestatus::serve
