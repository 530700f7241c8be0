#pragma once

#include <memory>
#include <mutex>
#include <optional>

#include "monitor/freshness.h"
#include "monitor/telemetry.h"
#include "report/text.h"
#include "serve/http.h"
#include "verify/report.h"

namespace truestatus::monitor {

// What the thread that judges shows to those that serve.
struct Snapshot {
  Instant taken = Clock::Real().Now();
  Instant true_as_of = taken;                    // The report has every change from before then.
  std::shared_ptr<const verify::Report> report;  // The latest; null until there is one.
  Result<> synced;
  Freshness freshness;
  std::optional<bool> leads;  // Empty if it never writes.
  int64_t changes = 0;
  int64_t units_judged = 0;
};

// The monitor's HTTP pages. For any thread.
class Pages {
 public:
  Pages(const Telemetry& telemetry, report::Origin origin)
      : telemetry_(telemetry), origin_(std::move(origin)) {}

  void Publish(const Snapshot& snapshot);
  // They refer to this object.
  serve::Routes Routes();

 private:
  serve::Response Report(const Snapshot& snapshot);

  const Telemetry& telemetry_;
  report::Origin origin_;
  std::mutex snapshot_mutex_;
  std::shared_ptr<const Snapshot> snapshot_ = std::make_shared<Snapshot>();

  // Clients that ask for the same report share one rendering of it.
  std::mutex rendering_mutex_;
  std::weak_ptr<const verify::Report> rendered_;
  std::weak_ptr<const std::string> rendering_;
};

// The monitor knows no caller, so whatever can name an object is served only on loopback, which in
// a pod takes the right to port-forward. From elsewhere /readyz gives its status but no reason.
serve::Routes NamesOnlyOnLoopback(serve::Routes routes);

}  // namespace truestatus::monitor
