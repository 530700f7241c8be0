#include "cli/examine_flags.h"

#include <fmt/core.h>

#include <algorithm>
#include <boost/algorithm/string/replace.hpp>
#include <set>

#include "capture/capture.h"
#include "cli/judging_flags.h"
#include "cli/kinds_flag.h"
#include "cli/terminal.h"
#include "dump/dump.h"
#include "live/discovery.h"
#include "node/survey.h"
#include "report/outcome.h"
#include "verify/clocks.h"

namespace truestatus::cli {
namespace {

Result<> RefuseMixedSources(const ExamineFlags& flags) {
  if (flags.from.empty() && flags.now) {
    return Misuse("--now is only for dumps", "a live cluster is judged by its API server's clock",
                  "leave out --now, or name a dump with --from");
  }
  if (std::ranges::count(flags.from, "") > 0) {
    return Misuse("--from got an empty path", "a shell variable may be unset");
  }
  if (!flags.from.empty() && flags.nodes) {
    return Misuse("--nodes needs a live cluster", "",
                  "leave out --nodes, and give a kubelet's /pods to another --from");
  }
  if (std::ranges::count(flags.from, "-") + std::ranges::count(flags.scope.manifests, "-") > 1) {
    return Misuse("standard input can be read only once", "", "give a file in place of one '-'");
  }
  return {};
}

std::string NotLookedAt(const Examined& examined) {
  const bool early = examined.examination.cluster.early_capture;
  std::vector<std::string> refused;
  for (const model::Kind kind : model::AllKinds()) {
    const model::Coverage& coverage = examined.examination.cluster.coverage;
    const model::Gap gap = coverage.GapIn(kind, examined.scope.ns);
    const bool predates = early && kind->optional && !kind->custom &&
                          coverage.Of(kind, examined.scope.ns) == model::Extent::kAbsent;
    if (model::IsOptional(gap) || predates)
      refused.push_back(kind->custom ? model::KindAndGroup(kind->plural, kind->api_version)
                                     : std::string(kind->plural));
  }
  const std::string note = "Not looked at: kinds with no rule or definition";
  if (refused.empty()) return note + ".";
  return fmt::format("{}; {}, which {}.", note, NameSome(refused, refused.size()),
                     early ? "this capture does not hold" : "could not be listed");
}

Examined WithNotes(Examined examined) {
  verify::Report& result = examined.examination.report;
  if (result.now_source == verify::NowSource::kServer && examined.scope.targets.empty()) {
    result.notes.push_back(NotLookedAt(examined));
  }
  return examined;
}

Result<Examined> ExamineLive(const ExamineFlags& flags, const Examiner& examine,
                             const Progress& progress,
                             std::optional<Result<kube::Client>> connection = {}) {
  // A mistake on the command line is told before any in the kubeconfig.
  const auto connect = [&]() -> const Result<kube::Client>& {
    if (!connection) connection = Connect(flags.connection);
    return *connection;
  };
  Result<verify::Scope> scope = flags.scope.ToScope("", [&](std::string_view spelling) {
    return connect().and_then(
        [&](const kube::Client& client) { return live::Discovery(client).KindSpelled(spelling); });
  });
  RETURN_IF_ERROR(scope);
  const Result<kube::Client>& client = connect();
  RETURN_IF_ERROR(client);
  if (scope->ns.empty() && !flags.scope.all_namespaces) scope->ns = client->config().ns;
  live::Request request = flags.request;
  request.scope = *scope;
  request.progress = progress;
  if (flags.nodes) request.add_node_evidence = node::SurveyNodes(*client, progress);
  Result<verify::Examination> examination = examine(*client, request);
  RETURN_IF_ERROR(examination);
  const report::Origin origin = OriginOf(client->config());
  AimAdvice(examination->report.findings, origin);
  return Examined{*std::move(examination), *scope, *client, origin};
}

KindFinder KindsIn(const model::Cluster& cluster) {
  return [&cluster](std::string_view spelling) -> Result<model::Kind> {
    const std::vector<model::Kind> spelled = model::KindsSpelled(spelling);
    std::vector<std::string> held;
    for (const model::Kind kind : spelled) {
      if (cluster.Count(kind) > 0) held.push_back(kind->id());
    }
    if (held.size() > 1)
      return Misuse(fmt::format("'{}' names several kinds", spelling), "",
                    "choose from " + NameSome(held));
    if (spelled.empty()) return Fail({ErrorCode::kNotFound});
    return held.empty() ? spelled.front() : model::KindWithId(held.front()).value();
  };
}

// A capture keeps the scope, the grace and the ignores that it was made with, unless told others.
Result<Examined> FromCapture(const ExamineFlags& flags, capture::Capture capture) {
  if (flags.now) {
    return Misuse("--now does not apply to a capture", "it records the time of each look",
                  "leave out --now");
  }
  Result<verify::Scope> scope =
      flags.scope.ToScope(capture.scope.ns, KindsIn(capture.examination.cluster));
  RETURN_IF_ERROR(scope);
  if (scope->targets.empty() && !scope->selector) {
    scope->targets = capture.scope.targets;
    scope->selector = capture.scope.selector;
    scope->unjudged = capture.scope.unjudged;
  }
  verify::Options& options = capture.examination.options;
  if (flags.grace_given) options.grace = flags.request.grace;
  std::ranges::copy(flags.request.ignores, std::back_inserter(options.ignores));
  return Examined{std::move(capture.examination), *std::move(scope)};
}

Result<Examined> FromDump(const ExamineFlags& flags, dump::Dump dump) {
  Result<verify::Scope> scope = flags.scope.ToScope("", KindsIn(dump.cluster));
  RETURN_IF_ERROR(scope);
  verify::Options options{.grace = flags.request.grace, .ignores = flags.request.ignores};
  options.now = dump.captured_at.value_or(verify::NewestEvent(dump.cluster).time());
  options.now_source =
      dump.captured_at ? verify::NowSource::kCapture : verify::NowSource::kNewestEvent;
  if (flags.now) {
    options.now = *flags.now;
    options.now_source = verify::NowSource::kFlag;
  }
  return Examined{{std::move(dump.cluster), std::move(options)}, *std::move(scope)};
}

Result<Examined> ExamineFiles(const ExamineFlags& flags, const Progress& progress) {
  auto input = capture::Open(flags.from, progress);
  RETURN_IF_ERROR(input);
  auto* const captured = std::get_if<capture::Capture>(&*input);
  Result<Examined> examined = captured ? FromCapture(flags, std::move(*captured))
                                       : FromDump(flags, std::get<dump::Dump>(*std::move(input)));
  RETURN_IF_ERROR(examined);
  auto& [cluster, options, sightings, report] = examined->examination;
  RETURN_IF_ERROR(RequireNamedObjects(cluster, examined->scope));
  progress("judging");
  report = verify::JudgeAll(cluster, examined->scope, options, captured ? &sightings : nullptr);
  if (const Time newest = verify::NewestEvent(cluster).time();
      flags.now && options.now + options.grace < newest) {
    report.notes.push_back(fmt::format(
        "--now is {} before the dump's last event, so what is wrong may pass for settling",
        FormatAge(newest - options.now)));
  }
  return examined;
}

std::string WhereElseToLook(const model::Cluster& cluster, const std::string& ns) {
  if (ns.empty()) return "widen what is read or judged";
  std::set<std::string> namespaces;
  cluster.ForEachMeta(model::Pod::kKind,
                      [&](const model::Meta& pod) { namespaces.insert(pod.ns.str()); });
  const std::string guess =
      namespaces.contains(ns) ? "" : DidYouMean(ns, {namespaces.begin(), namespaces.end()});
  return guess.empty() ? "choose another namespace with -n, or all with -A" : guess;
}

}  // namespace

void ExamineFlags::AddTo(Command& command) {
  command.Option("--from", "PATH", from,
                 "Read a dump, not a live cluster: a file, a folder, an archive, or - for standard "
                 "input. Repeatable.");
  command.Add(
      "--now",
      {.value_name = "TIME",
       .help = "When the dump was taken. Without it: the time that it records, or its last event.",
       .set = Parsing(now, ParseTime, "a time such as 2026-03-01T10:00:00Z")});
  AddLiveTo(command);
}

void ExamineFlags::AddLiveTo(Command& command) {
  AddGraceFlag(command, request.grace).given = &grace_given;
  AddIgnoreFlag(command, request.ignores);
  AddKindsFlag(command, kinds);
  command.Option(
      "--apiserver", "URL", request.api_servers,
      "An API server whose caches to probe, in place of those that the cluster lists. Repeatable.");
  scope.AddTo(command);
  AddConnectionFlags(command, connection);
}

Error NothingJudged(const Examined& examined) {
  const verify::Report& result = examined.examination.report;
  const verify::Scope& scope = examined.scope;
  Error error{ErrorCode::kBadInput, "no status could be checked"};
  if (result.count(verify::Verdict::kUnknown) > 0 ||
      std::ranges::any_of(result.gaps, report::IsFailedRead)) {
    error.cause = "the facts to judge by are missing";
    error.next_step = examined.origin
                          ? "ask for the rights that the report names, or try another -n"
                          : "dump the pods too: kubectl get nodes,all,ep,endpointslices -A -o json";
  } else {
    error.cause = "there is no object to check";
    if (!scope.ns.empty()) error.cause += " in namespace '" + scope.ns + "'";
    if (scope.selector) error.cause += " with the labels " + scope.selector->str();
    error.next_step = WhereElseToLook(examined.examination.cluster, scope.ns);
  }
  return error;
}

Result<Examined> Examine(const ExamineFlags& flags, const Examiner& examine_live) {
  RETURN_IF_ERROR(RefuseMixedSources(flags));
  RETURN_IF_ERROR(LoadKinds(flags.kinds));
  ProgressLine progress;
  return (flags.from.empty() ? ExamineLive(flags, examine_live, progress.callback())
                             : ExamineFiles(flags, progress.callback()))
      .map(WithNotes);
}

Result<Examined> ExamineThrough(const kube::Client& client, const ExamineFlags& flags) {
  return ExamineLive(flags, live::Examine, NoProgress, Result<kube::Client>(client)).map(WithNotes);
}

void AimAdvice(std::span<verify::Finding> findings, const report::Origin& origin) {
  if (origin.flags.empty()) return;
  for (verify::Finding& finding : findings)
    boost::replace_all(finding.advice, ": kubectl ", ": kubectl " + origin.flags + " ");
}

}  // namespace truestatus::cli
