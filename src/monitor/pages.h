#pragma once

#include <chrono>
#include <memory>
#include <mutex>
#include <optional>

#include "monitor/freshness.h"
#include "monitor/telemetry.h"
#include "serve/http.h"
#include "serve/refusals.h"
#include "verify/report.h"

namespace truestatus::monitor {

// What the thread that judges shows to those that serve.
struct Snapshot {
  Instant taken;
  Instant true_as_of;                            // The report has every change from before then.
  std::shared_ptr<const verify::Report> report;  // The latest; null until there is one.
  Result<> synced;
  std::shared_ptr<const Freshness> freshness = std::make_shared<Freshness>();
  std::optional<bool> leads;  // Empty if it never writes.
  int64_t changes = 0;
  int64_t units_judged = 0;
};

// The monitor's HTTP pages. For any thread.
class Pages {
 public:
  Pages(const Telemetry& telemetry, const serve::Refusals& refusals);

  void Publish(Snapshot snapshot);
  // They refer to this object.
  serve::Routes Routes();

 private:
  Snapshot Latest() const;
  serve::Response Health() const;
  serve::Response Readiness() const;
  serve::Response Report();
  serve::Response Metrics() const;
  serve::Response Fresh(std::string_view path) const;

  const Telemetry& telemetry_;
  const serve::Refusals& refusals_;
  mutable std::mutex snapshot_mutex_;
  Snapshot snapshot_;

  // Clients that ask for the same report share one rendering of it.
  std::mutex rendering_mutex_;
  std::weak_ptr<const verify::Report> rendered_;
  std::weak_ptr<const std::string> rendering_;
};

}  // namespace truestatus::monitor
