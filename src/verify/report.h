#pragma once

#include <array>
#include <map>
#include <string>
#include <vector>

#include "verify/judge.h"

namespace truestatus::verify {

// Findings that have one cause. An outage is an incident even if it has none.
struct Incident {
  std::string cause;  // The name of a CauseKind, "kubelet" or "dead-node".
  Blame blame;
  std::string summary;
  std::string advice;
  std::vector<size_t> findings;  // Positions in Report::findings.
};

struct Report {
  Time now;
  NowSource now_source = NowSource::kServer;
  std::map<model::Kind, size_t> read;
  std::array<size_t, 5> verdicts{};  // Objects, by Verdict.
  size_t ignored = 0;
  std::vector<Finding> findings;  // Worst first, then by object.
  std::vector<Incident> incidents;
  std::vector<model::Gap> gaps;
  std::vector<model::StaleCache> stale_caches;
  std::vector<std::string> notes;  // What the reader should know, though no status is wrong.

  bool read_controller_manager = false;  // Its Lease, without which a stop cannot show.

  size_t count(Verdict verdict) const { return verdicts[static_cast<size_t>(verdict)]; }
  const Incident* Find(CauseKind cause) const;  // The first, or null.
  // Whether a status is wrong, a cache is stale, or no controller manager is at work.
  bool failed() const;
};

// Makes a Report from judgements, however they were come by.
class ReportBuilder {
 public:
  void Add(Judgement judgement);
  // For `count` objects that have neither findings nor gaps.
  void AddPlain(Verdict verdict, size_t count);
  void AddGap(model::Gap gap);
  // For when an optional kind was asked about.
  void KeepOptionalGaps() { optional_gaps_ = true; }
  Report Finish(const model::Cluster& cluster, const Options& options) &&;

 private:
  Report report_;
  std::map<model::Gap, size_t> gaps_;  // With their counts added up.
  bool optional_gaps_ = false;
};

Report JudgeAll(const model::Cluster& cluster, const Scope& scope, const Options& options,
                Sightings* sightings = nullptr);

// A cluster, and what was made of it. Judge(cluster, options, &sightings) gives the same verdicts.
struct Examination {
  model::Cluster cluster;
  Options options;
  Sightings sightings;
  Report report;
};

}  // namespace truestatus::verify
