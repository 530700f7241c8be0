#include "live/resource_probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <random>

#include "live/reader.h"
#include "live/resources.h"

namespace truestatus::live {
namespace {

using model::ObjectKey;

constexpr size_t kMostCandidates = 200;
constexpr size_t kLeastSampled = 20;

CacheView::Sink Into(Revisions& revisions) {
  return [&](const ObjectKey& key, const Revision& revision) { revisions.Add(key, revision); };
}

}  // namespace

ResourceProbe::ResourceProbe(Clock& clock, const ApiServers& servers, kube::Resource resource,
                             const ProbeOptions& options,
                             std::unordered_map<std::string, Error>& silent)
    : clock_(clock),
      resource_(std::move(resource)),
      options_(options),
      silent_(silent),
      caches_(servers.all.size()) {
  for (size_t i = 0; i < caches_.size(); ++i) {
    const ApiServer& server = servers.all[i];
    Cache& cache = caches_[i];
    cache.server = &server;
    cache.result = {.server = server.address, .resource = resource_.Name()};
    if (!server.client) {
      GiveUp(cache, {ErrorCode::kUnreachable, server.problem});
    } else if (silent.contains(server.address)) {
      GiveUp(cache, silent[server.address]);
    } else {
      cache.view.emplace(server, resource_, options.ns);
      cache.result.state = CacheState::kNotObserved;
    }
  }
}

void ResourceProbe::Compare(Duration sampling_time) {
  ListAll();
  for (const ObjectKey& key : Candidates()) {
    if (!Examine(key)) break;
  }
  const auto working = [](const Cache& cache) { return cache.view.has_value(); };
  if (std::ranges::count_if(caches_, working) == 1) {
    Cache& only = *std::ranges::find_if(caches_, working);
    if (!only.view->CanListEtcd()) Sample(only, sampling_time);
  }
  compared_at_ = clock_.Now();
  latest_ = {};
  for (Cache& cache : caches_) cache.listed = {};
}

void ResourceProbe::ListAll() {
  size_t working = 0;
  for (Cache& cache : caches_) {
    if (!cache.view) continue;
    const Result<uint64_t> version = cache.view->ListCache(Into(cache.listed));
    if (!version) {
      GiveUp(cache, version.error());
      continue;
    }
    cache.listed.Seal();
    cache.listed_version = *version;
    cache.result.objects = cache.listed.entries().size();
    cache.result.proof = cache.view->FindRestore(*version);
    if (cache.result.proof) {
      cache.result.state = CacheState::kStale;
      cache.view.reset();
      continue;
    }
    ++working;
  }
  // The cache that has come furthest is the least likely to keep us waiting.
  while (working > 0) {
    Cache& best = *std::ranges::max_element(caches_, {}, [](const Cache& cache) {
      return std::pair(cache.view.has_value(), cache.listed_version);
    });
    // With two servers or more, a hole in one shows against the others.
    const Result<uint64_t> version = best.view->ListLatest(working == 1, Into(latest_));
    if (version) {
      latest_.Seal();
      latest_version_ = *version;
      return;
    }
    GiveUp(best, version.error());
    latest_ = {};
    --working;
  }
}

// The longest overdue come first, since in a busy cluster the newest differ only for a moment.
std::vector<ObjectKey> ResourceProbe::Candidates() const {
  std::unordered_map<ObjectKey, uint64_t> due;
  const auto compare = [&](const Revisions& one, const Revisions& other) {
    for (const auto& [key, revision] : one.entries()) {
      if (other.Find(key) != revision) due[key] = std::max(due[key], revision.version);
    }
  };
  for (const Cache& cache : caches_) {
    if (!cache.view) continue;
    compare(latest_, cache.listed);
    compare(cache.listed, latest_);
  }
  std::vector<ObjectKey> keys;
  for (const auto& [key, version] : due) keys.push_back(key);
  std::ranges::sort(keys, {}, [&](const ObjectKey& key) { return due[key]; });
  keys.resize(std::min(keys.size(), kMostCandidates));

  const std::optional<model::Kind> kind = KindServedAt(resource_);
  for (const ObjectKey& suspect : options_.suspects) {
    const ObjectKey key{.ns = suspect.ns, .name = suspect.name};
    const bool wanted = suspect.kind == kind && keys.size() < 2 * kMostCandidates;
    if (wanted && std::ranges::count(keys, key) == 0) keys.push_back(key);
  }
  return keys;
}

// In a random order, so that repeated probes cover what one cannot.
void ResourceProbe::Sample(Cache& cache, Duration time) {
  std::vector<ObjectKey> keys;
  for (const auto& [key, revision] : cache.listed.entries()) {
    if (std::ranges::count(cache.suspicions, key, &Suspicion::key) == 0) keys.push_back(key);
  }
  std::shuffle(keys.begin(), keys.end(), std::mt19937(std::random_device()()));
  const Instant deadline = clock_.Now() + time;
  size_t sampled = 0;
  while (sampled < keys.size() && (sampled < kLeastSampled || clock_.Now() < deadline) &&
         Examine(keys[sampled])) {
    ++sampled;
  }
  cache.result.sampled = cache.listed.entries().size() - keys.size() + sampled;
}

bool ResourceProbe::Examine(const ObjectKey& key) {
  std::optional<Copy> truth;
  for (Cache& cache : caches_) {
    if (!cache.view || truth) continue;
    const Result<Copy> got = cache.view->GetFromEtcd(key);
    if (got) {
      truth.emplace(*got);
    } else {
      GiveUp(cache, got.error());
    }
  }
  if (!truth) return false;
  for (Cache& cache : caches_) {
    if (!cache.view) continue;
    const Copy listed = cache.listed.Find(key);
    if (listed != *truth) cache.suspicions.push_back({key, {listed, *truth}});
  }
  return true;
}

Result<bool> ResourceProbe::StillBehind(Cache& cache, Suspicion& suspicion) {
  FourReads& reads = suspicion.reads;
  const auto cached = cache.view->GetFromCache(suspicion.key);
  RETURN_IF_ERROR(cached);
  reads.cached = cached->copy;
  suspicion.cache_version = cached->reached;
  if (reads.cached == reads.before) return false;
  const Result<Copy> after = cache.view->GetFromEtcd(suspicion.key);
  RETURN_IF_ERROR(after);
  reads.after = *after;
  return IsBehind(reads);
}

bool ResourceProbe::Follow() {
  for (Cache& cache : caches_) Follow(cache);
  return std::ranges::any_of(caches_, [](const Cache& cache) { return !cache.suspicions.empty(); });
}

void ResourceProbe::Follow(Cache& cache) {
  const auto watched = std::chrono::floor<Seconds>(clock_.Now() - compared_at_);
  const bool overdue = watched >= options_.patience;
  // Until the time is up, one object that is still behind is reason enough to wait.
  for (size_t kept = 0; kept < cache.suspicions.size() && (overdue || kept == 0);) {
    const Result<bool> behind = StillBehind(cache, cache.suspicions[kept]);
    if (!behind) {
      GiveUp(cache, behind.error());
    } else if (*behind) {
      ++kept;
    } else {
      cache.suspicions.erase(cache.suspicions.begin() + static_cast<ptrdiff_t>(kept));
    }
  }
  if (cache.suspicions.empty()) return;
  if (!std::exchange(cache.asked_for_progress, true)) {
    cache.view->AskForProgress();
  } else if (overdue) {
    Prove(cache, watched);
  }
}

void ResourceProbe::Prove(Cache& cache, Seconds watched) {
  const auto staleness = [&](const Suspicion& one) {
    return Classify(one.reads, cache.listed_version, one.cache_version, latest_version_);
  };
  // A cache can have an old hole and be frozen too, and the freeze matters more. A restore matters
  // most.
  const Suspicion& witness =
      *std::ranges::min_element(cache.suspicions, {}, [&](const Suspicion& one) {
        return std::pair(staleness(one) != model::Staleness::kAhead, staleness(one));
      });
  const Result<Time> now = cache.server->client->Now();
  model::StaleCache proof = cache.view->ProofOf(staleness(witness), witness.key,
                                                witness.reads.before, witness.reads.cached);
  proof.least_lag = LeastLag(witness.reads, watched, now ? std::optional(*now) : std::nullopt);
  for (const Suspicion& one : cache.suspicions) {
    if (proof.kind) proof.differing.push_back({*proof.kind, one.key.ns, one.key.name});
  }
  cache.result.state = CacheState::kStale;
  cache.result.proof = std::move(proof);
  cache.suspicions.clear();
}

void ResourceProbe::GiveUp(Cache& cache, const Error& error) {
  if (error.code == ErrorCode::kUnreachable) silent_.emplace(cache.result.server, error);
  CacheResult& result = cache.result;
  result.state = CacheState::kUnreachable;
  result.reason = GapReason(error).value_or("failed");
  result.detail = error.cause.empty() ? error.what : error.cause;
  // Once the lists are done, an error is about one object and may name it.
  if (IsSecret(resource_) && latest_version_ != 0) {
    result.detail = "a Secret's metadata could not be read";
  }
  cache.view.reset();
  cache.suspicions.clear();
}

CacheResult ResourceProbe::ResultFor(size_t server) const {
  CacheResult result = caches_[server].result;
  if (!caches_[server].suspicions.empty()) {
    result.state = CacheState::kUnreachable;
    result.reason = "failed";
    result.detail = "the probe was stopped";
  }
  return result;
}

}  // namespace truestatus::live
