#include "live/inquiry.h"

#include <fmt/core.h>

#include <algorithm>

#include "verify/chain.h"

namespace truestatus::live {

void Leads::AddStatus(const model::ObjectKey& object) {
  AddListed(object);
  for (const model::Kind kind : verify::KindsFeeding(object.kind)) kinds.insert(kind);
}

void Leads::AddListed(const model::ObjectKey& object) {
  kinds.insert(object.kind);
  namespaces.insert(object.ns.str());
  objects.insert(object);
}

CacheInquiry::CacheInquiry(const kube::Client& client, std::vector<std::string> api_servers,
                           Seconds patience)
    : client_(client.Cancellable(stop_.get_token())),
      urls_(std::move(api_servers)),
      patience_(patience) {}

void CacheInquiry::Begin(const Leads& leads) {
  if (results_.valid() || leads.kinds.empty()) return;
  begun_ = leads;
  results_ = std::async(std::launch::async, [this] { return Probe(begun_); });
}

CacheEvidence CacheInquiry::Conclude(const Leads& leads) {
  std::vector<CacheResult> results = results_.valid() ? results_.get() : decltype(results)();
  const bool looked_there = begun_.ns().empty() || begun_.ns() == leads.ns();
  const auto answered = [&](model::Kind kind) {
    const bool proven = std::ranges::any_of(
        results, [&](const CacheResult& one) { return one.proof && one.proof->kind == kind; });
    const bool new_suspect = std::ranges::any_of(leads.objects, [&](const model::ObjectKey& key) {
      return key.kind == kind && !begun_.objects.contains(key);
    });
    return begun_.kinds.contains(kind) && looked_there && (proven || !new_suspect);
  };
  Leads left = leads;
  std::erase_if(left.kinds, answered);
  for (const model::Kind kind : left.kinds) {
    std::erase_if(results, [name = kube::ResourceOf(kind).Name()](const CacheResult& one) {
      return one.resource == name;
    });
  }
  if (!left.kinds.empty()) std::ranges::move(Probe(left), std::back_inserter(results));
  return {Proofs(results), Caveat(results)};
}

std::vector<CacheResult> CacheInquiry::Probe(const Leads& leads) {
  if (!servers_) servers_ = FindApiServers(client_, urls_);
  if (!*servers_) return {};
  std::vector<kube::Resource> resources;
  for (const model::Kind kind : leads.kinds) resources.push_back(kube::ResourceOf(kind));
  return ProbeCaches(**servers_, resources,
                     {.ns = leads.ns(),
                      .patience = patience_,
                      .stop = stop_.get_token(),
                      .suspects = {leads.objects.begin(), leads.objects.end()}});
}

std::string CacheInquiry::Caveat(std::span<const CacheResult> results) const {
  if (!servers_) return "";
  constexpr std::string_view kLead = "A stale watch cache is not ruled out";
  if (!*servers_) return fmt::format("{}: {}.", kLead, servers_->error().what);
  const ApiServers& servers = **servers_;
  if (!servers.complete()) return fmt::format("{}: {}.", kLead, servers.Tally());
  const auto failed = std::ranges::find(results, CacheState::kUnreachable, &CacheResult::state);
  if (failed == results.end()) return "";
  return fmt::format("{}: {} on {} could not be probed ({}).", kLead, failed->resource,
                     failed->server, failed->reason);
}

}  // namespace truestatus::live
