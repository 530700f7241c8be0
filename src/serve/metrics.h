#pragma once

#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "serve/http.h"

namespace prometheus {
struct MetricFamily;
}  // namespace prometheus

namespace truestatus::verify {
struct Report;
}  // namespace truestatus::verify

namespace truestatus::serve {

// One answer to /metrics. It is filled anew each time, so no series outlives what it describes.
class Metrics {
 public:
  using Labels = std::vector<std::pair<std::string, std::string>>;

  class Family {
   public:
    template <typename Number>
    void Add(Number value, const Labels& labels = {}) {
      metrics_.AddSample(index_, static_cast<double>(value), labels);
    }

   private:
    friend class Metrics;
    Family(Metrics& metrics, size_t index) : metrics_(metrics), index_(index) {}

    Metrics& metrics_;
    size_t index_;
  };

  Metrics();
  ~Metrics();

  Family Gauge(std::string name, std::string help);
  Family Counter(std::string name, std::string help);

  // truestatus_findings{rule,verdict,kind,namespace} and truestatus_objects{verdict}. Past
  // `most_namespaces`, those whose findings are mildest are counted together as "_other".
  void AddReport(const verify::Report& report, size_t most_namespaces = 200);

  // In Prometheus's text format.
  Response ToResponse() const;

 private:
  void AddSample(size_t family, double value, const Labels& labels);

  std::vector<prometheus::MetricFamily> families_;
};

}  // namespace truestatus::serve
