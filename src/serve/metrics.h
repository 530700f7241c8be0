#pragma once

#include <prometheus/metric_family.h>

#include <map>
#include <mutex>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "serve/http.h"
#include "verify/report.h"

namespace truestatus::serve {

// Counts by the values of one label. For any thread.
class Counter {
 public:
  // The `values` start at zero, since Prometheus sees no increase in a series that starts at one.
  Counter(const char* name, const char* help, const char* label,
          const std::vector<std::string_view>& values)
      : name_(name), help_(help), label_(label) {
    for (const std::string_view value : values) Add(value, 0);
  }

  // Returns the new count. `value` must outlive this.
  int64_t Add(std::string_view value, int64_t times = 1) {
    const std::scoped_lock lock(mutex_);
    return counts_[value] += times;
  }

 private:
  friend class Metrics;

  const char *name_, *help_, *label_;
  mutable std::mutex mutex_;
  std::map<std::string_view, int64_t> counts_;
};

// One answer to /metrics. It is filled anew each time, so no series outlives what it describes.
class Metrics {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  // Starts a family, which takes the samples that follow: a counter if its name ends in "_total",
  // and else a gauge.
  Metrics& Family(const std::string& name, const std::string& help);
  Metrics& Add(double value, const Labels& labels = {});

  void AddCounter(const Counter& counter);
  // truestatus_findings{rule,verdict,kind,namespace} and truestatus_objects{verdict}. Past
  // `most_namespaces`, those whose findings are mildest are counted together as "_other".
  void AddReport(const verify::Report& report, size_t most_namespaces = 200);

  // In Prometheus's text format.
  Response ToResponse() const;

 private:
  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace truestatus::serve
