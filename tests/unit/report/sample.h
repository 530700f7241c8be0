#pragma once

#include <string>

#include "kinds/deployment/deployment.h"
#include "kinds/pod/pod.h"
#include "verify/report.h"
#include "verify/rules.h"

namespace truestatus::report {

inline constexpr Time kSampleNow{Seconds{1772359200}};

inline verify::Finding StuckPod(const std::string& name, const std::string& ns = "shop") {
  const model::Symbol space(ns);
  return {.rule = kinds::rule::kPodStuckNotReady,
          .verdict = verify::Verdict::kWrong,
          .since = kSampleNow - Seconds{10071},
          .object = {{model::Pod::kKind, space, model::Symbol(name)}, model::Symbol("u1")},
          .summary = "says Ready=False, but it is ready",
          .fields = {{"status.conditions[Ready].status", "False", "True"}},
          .blame = {"kubelet", "node-1"},
          .evidence = {"all 3 containers are ready", "node-1 is Ready"},
          .affects = {{{{kinds::Deployment::kKind, space, model::Symbol("web")}}, "shows 2/3"}},
          .advice = "Restart the kubelet."};
}

// Beside the findings, `ok` objects agree.
inline verify::Report ReportOf(std::vector<verify::Finding> findings, size_t ok = 35) {
  verify::Report report{.now = kSampleNow, .findings = std::move(findings)};
  report.verdicts[static_cast<size_t>(verify::Verdict::kOk)] = ok;
  for (const verify::Finding& finding : report.findings) {
    ++report.verdicts[static_cast<size_t>(finding.verdict)];
  }
  return report;
}

}  // namespace truestatus::report
