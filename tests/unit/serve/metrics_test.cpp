#include "serve/metrics.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include "serve/log.h"
#include "verify/report.h"

namespace truestatus::serve {
namespace {

using ::testing::HasSubstr;

TEST(MetricsTest, CountsFindingsAndBoundsTheirNamespaces) {
  verify::Report report;
  for (const std::string_view ns : {"a", "a", "b", "c"}) {
    report.findings.push_back({.rule = "r",
                               .verdict = verify::Verdict::kWrong,
                               .object = {.key = {model::Pod::kKind, model::Symbol(ns)}}});
  }
  Metrics metrics;
  metrics.AddReport(report, 1);
  const std::string text = *metrics.ToResponse().body;
  EXPECT_THAT(text, HasSubstr(R"(findings{rule="r",verdict="wrong",kind="Pod",namespace="a"} 2)"));
  EXPECT_THAT(text, HasSubstr(R"(namespace="_other"} 2)"));
}

TEST(MetricsTest, ALabelCannotBreakOutOfItsQuotes) {
  Metrics metrics;
  metrics.Family("g", "help").Add(1, {{"name", "a\"} 7\nforged 1"}});
  EXPECT_THAT(*metrics.ToResponse().body, HasSubstr(R"(g{name="a\"} 7\\)"));
}

TEST(MetricsTest, ACounterStartsAtZero) {
  Counter counter("c_total", "help", "why", {"a", "b"});
  counter.Add("b");
  Metrics metrics;
  metrics.AddCounter(counter);
  EXPECT_THAT(*metrics.ToResponse().body,
              HasSubstr("# TYPE c_total counter\nc_total{why=\"a\"} 0\nc_total{why=\"b\"} 1\n"));
}

TEST(LogTest, WritesOneLineOfAscii) {
  std::string logged;
  Log log([&](const std::string& line) { logged += line; });
  log.Warn("down", Error{.what = "a\n\x1b\xc2\x9b"}, {{"tries", 2}});
  EXPECT_THAT(logged, ::testing::EndsWith(
                          R"("level":"warn","msg":"down","tries":2,"error":"a\n\u001b\u009b"})"
                          "\n"));
}

}  // namespace
}  // namespace truestatus::serve
