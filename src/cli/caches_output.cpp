#include "cli/caches_output.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <ostream>

#include "base/json.h"
#include "base/text.h"
#include "report/json.h"
#include "report/words.h"
#include "verify/causes.h"

namespace truestatus::cli {
namespace {

using live::CacheResult;
using live::CacheState;
using report::Tone;

constexpr std::string_view kRestoreNote = "etcd has likely been restored from a backup.";

const live::ApiServer& ServerOf(const CacheSurvey& survey, const CacheResult& result) {
  const size_t resources = survey.results.size() / survey.servers.all.size();
  return survey.servers.all[static_cast<size_t>(&result - survey.results.data()) / resources];
}

std::string CacheAdvice(const model::StaleCache& proof, const live::ApiServer& server) {
  if (proof.staleness == model::Staleness::kAhead) return std::string(verify::kRestoreRemedy);
  const std::string which =
      server.front_door ? "behind " + proof.server + ", or each in turn if there are several"
                        : "at " + proof.server;
  return "Restart the API server " + which + ". Restarting a controller will not help.";
}

// What the results do not say, and a reader might take them to say.
std::vector<std::string> CacheCaveats(const CacheSurvey& survey) {
  std::vector<std::string> caveats;
  const live::ApiServers& servers = survey.servers;
  const bool by_front_door = std::ranges::any_of(
      servers.all, [](const live::ApiServer& one) { return one.front_door && one.client; });
  if (by_front_door && !servers.complete()) {
    caveats.emplace_back(
        "No API server could be reached by its own address, so the kubeconfig's was probed. Behind "
        "a load balancer, as in a managed cluster, that shows only the server that happened to "
        "answer, and another may be stale. Run this inside the cluster's network, or name the "
        "servers with --apiserver.");
  } else if (!servers.complete()) {
    caveats.emplace_back(
        "A server that was not reached may be stale. A managed cluster often shows only its load "
        "balancer's address, and each connection then meets just one of the servers behind it.");
  }
  if (!survey.left_out.empty()) {
    caveats.push_back(fmt::format("Not looked at: {}, which could not be listed.",
                                  NameSome(survey.left_out, survey.left_out.size())));
  }
  for (const CacheResult& result : survey.results) {
    if (!result.sampled || *result.sampled >= result.objects) continue;
    caveats.push_back(fmt::format(
        "With no second server to compare with, {} of {} {} were compared with etcd one by one; a "
        "lost event of another would not show. Narrow it with -n or --resource.",
        *result.sampled, result.objects, result.resource));
  }
  return caveats;
}

Json ServerJson(const live::ApiServer& server) {
  Json json{{"server", server.address},
            {"reached", server.client.has_value()},
            {"frontDoor", server.front_door}};
  if (server.client) {
    json["version"] = server.version;
  } else {
    json["detail"] = server.problem;
  }
  return json;
}

Json CacheJson(const CacheResult& result, const live::ApiServer& server) {
  Json json{
      {"server", result.server}, {"resource", result.resource}, {"state", Name(result.state)}};
  if (result.state == CacheState::kUnreachable) {
    json["reason"] = result.reason;
    json["detail"] = result.detail;
    return json;
  }
  json["objects"] = result.objects;
  if (result.sampled) json["sampled"] = *result.sampled;
  if (result.proof) {
    json.update(report::ToJson(*result.proof));
    json["advice"] = CacheAdvice(*result.proof, server);
  }
  return json;
}

std::pair<Tone, std::string> CacheCell(const CacheResult& result) {
  const std::string_view state = Name(result.state);
  if (result.proof)
    return {Tone::kBad, fmt::format("{} ({})", state, Name(result.proof->staleness))};
  if (result.state == CacheState::kNotObserved) return {Tone::kPlain, "matches etcd"};
  return {Tone::kCaution, result.reason == "failed" ? std::string(state)
                                                    : fmt::format("{} ({})", state, result.reason)};
}

void WriteCacheTable(std::ostream& out, const CacheSurvey& survey, const report::Style& style) {
  using Column = std::vector<std::pair<Tone, std::string>>;
  const size_t resources = survey.results.size() / survey.servers.all.size();
  std::vector<Column> columns{{{Tone::kQuiet, "RESOURCE"}}};
  for (size_t at = 0; at < survey.results.size(); ++at) {
    const CacheResult& result = survey.results[at];
    if (at < resources) columns.front().emplace_back(Tone::kPlain, result.resource);
    if (at % resources == 0) columns.push_back({{Tone::kQuiet, result.server}});
    columns.back().push_back(CacheCell(result));
  }
  const auto width = [](const auto& cell) { return cell.second.size(); };
  for (size_t row = 0; row <= resources; ++row) {
    for (const Column& column : columns) {
      const auto& [tone, text] = column[row];
      const size_t padding = width(std::ranges::max(column, {}, width)) - text.size() + 3;
      out << style(tone, text) << (&column == &columns.back() ? "\n" : std::string(padding, ' '));
    }
  }
}

// One line for each server and reason.
void WriteCacheFailures(std::ostream& out, const CacheSurvey& survey, const report::Style& style) {
  std::map<std::pair<std::string, std::string>, std::vector<const CacheResult*>> failures;
  for (const CacheResult& result : survey.results) {
    if (result.state != CacheState::kUnreachable) continue;
    failures[{result.server, result.reason}].push_back(&result);
  }
  for (const auto& [where, results] : failures) {
    std::vector<std::string> resources;
    for (const CacheResult* result : results) resources.push_back(result->resource);
    const bool reached = ServerOf(survey, *results.front()).client.has_value();
    out << style(Tone::kCaution, "NOT PROBED") << "  "
        << Printable(fmt::format("{}{}: {}", reached ? NameSome(resources) + " on " : "",
                                 where.first, results.front()->detail))
        << '\n';
  }
}

std::string CacheTally(const CacheSurvey& survey) {
  const size_t stale = survey.count(CacheState::kStale);
  const size_t quiet = survey.count(CacheState::kNotObserved);
  const size_t failed = survey.count(CacheState::kUnreachable);
  std::string tally = fmt::format("{} stale, {} with no staleness observed", stale, quiet);
  if (failed > 0) tally += fmt::format(", {} not probed", failed);
  if (!survey.ns.empty()) tally += fmt::format(", in namespace {}", survey.ns);
  return fmt::format("{}; {}.", tally, survey.servers.Tally());
}

}  // namespace

size_t CacheSurvey::count(CacheState state) const {
  return std::ranges::count(results, state, &CacheResult::state);
}

Json ToJson(const CacheSurvey& survey) {
  const live::ApiServers& servers = survey.servers;
  Json json = report::Document("CacheReport");
  json["namespace"] = survey.ns;
  json["summary"] = {{"stale", survey.count(CacheState::kStale)},
                     {"notObserved", survey.count(CacheState::kNotObserved)},
                     {"unreachable", survey.count(CacheState::kUnreachable)},
                     {"serversReached", servers.reached()},
                     {"serversRunning", servers.running ? Json(*servers.running) : Json()}};
  for (const live::ApiServer& server : servers.all) json["servers"].push_back(ServerJson(server));
  for (const CacheResult& result : survey.results) {
    json["caches"].push_back(CacheJson(result, ServerOf(survey, result)));
  }
  json["notes"] = CacheCaveats(survey);
  if (model::FindAhead(live::Proofs(survey.results)) != nullptr)
    json["notes"].push_back(kRestoreNote);
  return json;
}

void WriteText(std::ostream& out, const CacheSurvey& survey, const report::Style& style) {
  WriteCacheTable(out, survey, style);
  out << '\n';
  const std::vector<model::StaleCache> proofs = live::Proofs(survey.results);
  const model::StaleCache* ahead = model::FindAhead(proofs);
  if (ahead != nullptr) {
    out << style(Tone::kBad, "STALE") << "  " << style(Tone::kStrong, kRestoreNote) << "\n       "
        << Printable(report::StaleCacheText(*ahead) + ". " + report::StaleCacheProof(*ahead))
        << "\n       " << verify::kRestoreRemedy << "\n\n";
  }
  for (const CacheResult& result : survey.results) {
    // After a restore they are all one incident.
    if (!result.proof || ahead != nullptr) continue;
    out << style(Tone::kBad, "STALE") << "  "
        << style(Tone::kStrong, report::StaleCacheText(*result.proof)) << "\n       "
        << Printable(report::StaleCacheProof(*result.proof)) << "\n       "
        << Printable(CacheAdvice(*result.proof, ServerOf(survey, result))) << "\n\n";
  }
  WriteCacheFailures(out, survey, style);
  out << Printable(CacheTally(survey)) << '\n';
  for (const std::string& caveat : CacheCaveats(survey)) out << Printable(caveat) << '\n';
}

}  // namespace truestatus::cli
