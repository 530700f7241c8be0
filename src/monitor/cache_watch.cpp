#include "monitor/cache_watch.h"

#include <algorithm>
#include <utility>

#include "base/text.h"
#include "live/cache_view.h"
#include "live/resources.h"
#include "verify/chain.h"

namespace truestatus::monitor {
namespace {

// Each resource's probes make a server list no more objects than this a second, on average.
constexpr size_t kObjectsPerSecond = 2000;
constexpr Seconds kFollowEvery{1};
constexpr Seconds kAnswerTimeout{2};

bool Answers(const kube::Client& client) {
  const auto reply =
      client.Exchange({.path = "/readyz", .timeout = kAnswerTimeout, .retry = false});
  return reply && reply->status < 500;
}

// A cache that lags gets every witness right in the end, so only a new probe can clear it.
bool Mended(const model::StaleCache& proof, const kube::Client& server) {
  if (!proof.kind || proof.witness.empty() || proof.staleness == model::Staleness::kLagging) {
    return false;
  }
  const std::vector<std::string_view> parts = Split(proof.witness, '/');
  const model::ObjectKey key{*proof.kind, model::Symbol(parts.size() > 1 ? parts.front() : ""),
                             model::Symbol(parts.back())};
  const auto cached = live::CacheView(server, key).GetFromCache(key);
  return cached &&
         (cached->copy ? std::to_string(cached->copy->version) : "") != proof.cached_version;
}

}  // namespace

CacheWatch::CacheWatch(std::function<kube::Client()> client, const Options& options,
                       Telemetry& telemetry)
    : client_(std::move(client)), options_(options) {
  if (options_.probe_interval == Duration::zero()) return;
  probe_thread_ = std::jthread([this, &telemetry](const std::stop_token& stop) {
    do {
      const Result<> round = ProbeDue(stop);
      if (!round && !stop.stop_requested())
        telemetry.Trouble("cannot probe the caches", round.error());
    } while (Clock::Real().Sleep(options_.probe_interval, stop));
  });
  proof_thread_ = std::jthread([this](const std::stop_token& stop) { FollowProofs(stop); });
}

Freshness CacheWatch::freshness() const {
  const std::lock_guard lock(mutex_);
  return freshness_;
}

bool CacheWatch::ProbedSince(model::Kind kind, Time since) const {
  if (options_.probe_interval == Duration::zero()) return true;
  const std::lock_guard lock(mutex_);
  const auto in_time = [&](model::Kind feeding) {
    const auto probed = probed_.find(feeding);
    return probed == probed_.end() || probed->second > since;
  };
  return !probed_.empty() && in_time(kind) &&
         std::ranges::all_of(verify::KindsFeeding(kind), in_time);
}

Result<> CacheWatch::ProbeDue(const std::stop_token& stop) {
  const kube::Client client = client_().Cancellable(stop);
  const Result<live::ApiServers> servers = live::FindApiServers(client, options_.apiservers);
  RETURN_IF_ERROR(servers);
  const Result<Time> began = client.Now();
  RETURN_IF_ERROR(began);
  std::unique_lock lock(mutex_);
  servers_ = *servers;
  freshness_.SetServers(*servers);
  lock.unlock();

  std::vector<kube::Resource> resources = live::ChainResources();
  std::erase_if(resources, [&](const kube::Resource& resource) {
    return due_[resource.Name()] > Clock::Real().Now();
  });
  std::vector<live::CacheResult> results =
      live::ProbeCaches(client, *servers, resources, {.ns = options_.ns});
  live::DropOptional(results);
  for (const live::CacheResult& result : results) {
    const auto due = Clock::Real().Now() + Seconds(result.objects / kObjectsPerSecond);
    due_[result.resource] = std::max(due_[result.resource], due);
  }
  lock.lock();
  freshness_.Record(results);
  for (const kube::Resource& resource : resources) {
    if (const auto kind = live::KindServedAt(resource)) probed_[*kind] = *began;
  }
  return {};
}

void CacheWatch::FollowProofs(const std::stop_token& stop) {
  while (Clock::Real().Sleep(kFollowEvery, stop)) {
    std::unique_lock lock(mutex_);
    const std::vector<model::StaleCache> proofs = freshness_.Proofs();
    if (proofs.empty()) continue;
    const live::ApiServers servers = servers_;
    lock.unlock();
    for (const live::ApiServer& server : servers.all) {
      if (!server.client) continue;
      const kube::Client client = server.client->Cancellable(stop);
      const bool answers = Answers(client);
      std::vector<model::StaleCache> mended = proofs;
      std::erase_if(mended, [&](const model::StaleCache& proof) {
        return !answers || proof.server != server.address || !Mended(proof, client);
      });
      const std::lock_guard again(mutex_);
      freshness_.SetReachable(server.address, answers);
      for (const model::StaleCache& proof : mended) freshness_.Retract(proof);
    }
  }
}

}  // namespace truestatus::monitor
