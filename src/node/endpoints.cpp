#include "node/endpoints.h"

#include <atomic>
#include <sstream>

#include "base/json.h"
#include "base/text.h"
#include "report/json.h"

namespace truestatus::node {
namespace {

using serve::Now;
using serve::Reply;
using serve::Request;
using serve::Response;

// A v1 Status, which Kubernetes clients know how to show.
Response Failure(int code, std::string_view reason, const std::string& message) {
  const Json status = {{"kind", "Status"},   {"apiVersion", "v1"}, {"status", "Failure"},
                       {"message", message}, {"reason", reason},   {"code", code}};
  return Reply(code, DumpJson(status) + '\n', serve::kJsonType);
}

Response Unavailable(const Error& error) {
  return Failure(503, "ServiceUnavailable", error.line());
}

// An agent that was written for the kubelet reads no annotation, so old states are not served at
// all.
serve::Handler WhileFresh(Board& board,
                          std::function<Response(const View&, const Request&)> serve) {
  return [&board, serve = std::move(serve)](const Request& request) {
    const std::scoped_lock lock(board.mutex);
    const std::optional<Error> outage = board.Outage();
    return outage ? Unavailable(*outage) : serve(board.view, request);
  };
}

verify::Report JudgeNow(const View& view, verify::Options judging) {
  judging.now = Now();
  return view.Judge(judging);
}

Response ServeEvidence(const View& view, const Request& request) {
  std::set<std::string> uids;
  for (const auto& [name, value] : request.query) {
    if (name != "uid") continue;
    for (const std::string_view uid : Split(value, ',')) uids.emplace(uid);
  }
  return Reply(200, WriteEvidence(view.Evidence(uids)), serve::kJsonType);
}

Response ServeMetrics(Board& board, const serve::Refusals& refusals,
                      const verify::Options& judging) {
  serve::Metrics metrics;
  metrics.AddCounter(refusals.counter);
  const std::scoped_lock lock(board.mutex);
  const bool fresh = !board.Outage();
  const Census census = board.view.Count();
  metrics.Family("truestatus_node_source_up", "Whether a source of facts answers.")
      .Add(fresh, {{"source", "runtime"}})
      .Add(census.kubelet_answers, {{"source", "kubelet"}})
      .Add(census.counters_answer, {{"source", "probe-counters"}});
  if (fresh) {
    metrics.Family("truestatus_node_pods", "Pods that /pods lists.").Add(census.pods);
    metrics
        .Family("truestatus_node_corrected_pods", "Pods whose status differs from the kubelet's.")
        .Add(census.corrected);
    metrics.Family("truestatus_node_unverified_pods", "Pods with a field that is only passed on.")
        .Add(census.unverified);
    metrics.AddReport(JudgeNow(board.view, judging));
  }
  return metrics.ToResponse();
}

// Anyone may ask, so it gives no detail.
Response ServeHealth(Board& board) {
  const std::scoped_lock lock(board.mutex);
  if (board.Outage()) return Reply(503, "the container runtime does not answer\n");
  if (board.view.Incomplete()) return Reply(503, "the kubelet has yet to list its pods\n");
  return Reply(200,
               board.view.Count().kubelet_answers ? "ok\n" : "ok, from the last known specs\n");
}

}  // namespace

serve::Routes OpenRoutes(Board& board, const serve::Refusals& refusals,
                         const verify::Options& judging) {
  const serve::Handler pods = WhileFresh(board, [](const View& view, const Request&) {
    if (const std::optional<Error> incomplete = view.Incomplete()) return Unavailable(*incomplete);
    return Response{200, serve::kJsonType, view.pod_list()};
  });
  const serve::Handler report = WhileFresh(board, [judging](const View& view, const Request&) {
    std::ostringstream out;
    report::WriteJson(out, JudgeNow(view, judging));
    return Reply(200, std::move(out).str(), serve::kJsonType);
  });
  return {{"/pods", pods},
          {"/pods/", pods},
          {"/report", report},
          {"/evidence", WhileFresh(board, ServeEvidence)},
          {"/metrics", [&board, &refusals, judging](
                           const Request&) { return ServeMetrics(board, refusals, judging); }},
          {"/healthz", [&board](const Request&) { return ServeHealth(board); }},
          {"/livez", [](const Request&) { return Reply(200, "ok\n"); }}};
}

serve::Routes GuardedRoutes(serve::Routes routes, Gatekeeper& gatekeeper, bool evidence_by_uid,
                            serve::Log& log) {
  for (auto& [path, handler] : routes) {
    if (path == "/healthz" || path == "/livez") continue;
    const bool by_uid = evidence_by_uid && path == "/evidence";
    handler = [open = std::move(handler), by_uid, warned = std::make_shared<std::atomic<Time>>(),
               &gatekeeper, &log](const Request& request) {
      if (by_uid && request.query.contains("uid")) return open(request);
      const Time now = Now();
      const Result<> admitted = gatekeeper.Admit(request, now);
      if (admitted) return open(request);
      const Error& error = admitted.error();
      if (error.code == ErrorCode::kUnauthorized) return Failure(401, "Unauthorized", error.what);
      if (error.code == ErrorCode::kForbidden) return Failure(403, "Forbidden", error.what);
      if (now > warned->load() + std::chrono::minutes(1)) {
        *warned = now;
        log.Warn("turned a caller away", error);
      }
      return Failure(503, "ServiceUnavailable", error.what);
    };
  }
  return routes;
}

}  // namespace truestatus::node
