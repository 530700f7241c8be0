#include "live/probe.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <deque>
#include <random>
#include <unordered_map>

#include "live/cache_view.h"
#include "live/reader.h"
#include "live/resources.h"
#include "live/revisions.h"
#include "model/coverage.h"

namespace truestatus::live {
namespace {

using model::ObjectKey;

constexpr size_t kMostCandidates = 200;
constexpr size_t kLeastSampled = 20;
constexpr Duration kSamplingTime{6000};  // Shared among the resources.
constexpr Duration kFollowPause{500};

CacheView::Sink Into(Revisions& revisions) {
  return [&](const ObjectKey& key, const Revision& revision) { revisions.Add(key, revision); };
}

// The probe of one resource on every server. Lists only point to objects: what is held against a
// cache is always a GET from etcd.
class ResourceProbe {
 public:
  // `silent` holds the servers that have stopped answering, so that no other probe waits for them.
  ResourceProbe(Clock& clock, const ApiServers& servers, const kube::Resource& resource,
                const ProbeOptions& options, std::unordered_map<std::string, Error>& silent)
      : clock_(clock), resource_(resource), options_(options), silent_(silent) {
    for (const ApiServer& server : servers.all) {
      Cache& cache = caches_.emplace_back();
      cache.server = &server;
      cache.result = {server.address, resource.Name(), CacheState::kNotObserved};
      if (!server.client) {
        GiveUp(cache, {ErrorCode::kUnreachable, server.problem});
      } else if (silent.contains(server.address)) {
        GiveUp(cache, silent[server.address]);
      } else {
        cache.view.emplace(server, resource, options.ns);
      }
    }
  }

  // Finds the objects of which some cache is behind. If it has to read them one by one for that, it
  // takes about `sampling_time` at most.
  void Compare(Duration sampling_time) {
    ListCaches();
    ListLatest();
    for (const ObjectKey& key : Candidates()) {
      if (!Examine(key)) break;
    }
    if (std::ranges::count_if(caches_, &Cache::working) == 1) {
      Cache& only = *std::ranges::find_if(caches_, &Cache::working);
      if (!only.view->CanListEtcd()) Sample(only, sampling_time);
    }
    compared_at_ = clock_.Now();
    latest_ = {};
    for (Cache& cache : caches_) cache.listed = {};
  }

  // Reads those again. Returns whether any cache is still undecided.
  bool Follow() {
    for (Cache& cache : caches_) Follow(cache);
    return std::ranges::any_of(caches_,
                               [](const Cache& cache) { return !cache.suspicions.empty(); });
  }

  // What is undecided by now counts as not probed.
  CacheResult Finish(size_t server) {
    Cache& cache = caches_[server];
    if (!cache.suspicions.empty()) GiveUp(cache, {ErrorCode::kCancelled, "the probe was stopped"});
    return cache.result;
  }

 private:
  struct Suspicion {
    ObjectKey key;
    FourReads reads;
    uint64_t cache_version = 0;  // At the latest read.
  };

  struct Cache {
    const ApiServer* server = nullptr;
    std::optional<CacheView> view;  // Empty once it has failed, or is proven to be ahead of etcd.
    CacheResult result;
    Revisions listed;
    uint64_t listed_version = 0;
    std::deque<Suspicion> suspicions;
    bool asked_for_progress = false;

    bool working() const { return view.has_value(); }
  };

  void ListCaches() {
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
      if (!cache.result.proof) continue;
      cache.result.state = CacheState::kStale;
      cache.view.reset();
    }
  }

  void ListLatest() {
    while (const auto working = std::ranges::count_if(caches_, &Cache::working)) {
      // The cache that has come furthest is the least likely to keep us waiting.
      Cache& best = *std::ranges::max_element(caches_, {}, [](const Cache& cache) {
        return std::pair(cache.working(), cache.listed_version);
      });
      // With two servers or more, a hole in one shows against the others.
      const Result<uint64_t> version = best.view->ListLatest(working == 1, Into(latest_));
      if (version) {
        latest_version_ = *version;
        return latest_.Seal();
      }
      GiveUp(best, version.error());
      latest_ = {};
    }
  }

  // The longest overdue come first, since in a busy cluster the newest differ only for a moment.
  std::vector<ObjectKey> Candidates() const {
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
  void Sample(Cache& cache, Duration time) {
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

  // False if etcd could not be read.
  bool Examine(const ObjectKey& key) {
    std::optional<Copy> truth;
    for (Cache& cache : caches_) {
      if (!cache.view || truth) continue;
      if (const Result<Copy> got = cache.view->GetFromEtcd(key)) {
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

  static Result<bool> StillBehind(Cache& cache, Suspicion& suspicion) {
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

  void Follow(Cache& cache) {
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

  void Prove(Cache& cache, Seconds watched) {
    const auto staleness = [&](const Suspicion& one) {
      return Classify(one.reads, cache.listed_version, one.cache_version, latest_version_);
    };
    // A cache can have an old hole and be frozen too, and the freeze matters more. A restore
    // matters most.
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

  void GiveUp(Cache& cache, const Error& error) {
    if (error.code == ErrorCode::kUnreachable) silent_.emplace(cache.result.server, error);
    CacheResult& result = cache.result;
    result.state = CacheState::kUnreachable;
    result.reason = GapReason(error).value_or("failed");
    result.detail = error.reason();
    // Once the lists are done, an error is about one object and may name it.
    if (IsSecret(resource_) && latest_version_ != 0 && error.code != ErrorCode::kCancelled) {
      result.detail = "a Secret's metadata could not be read";
    }
    cache.view.reset();
    cache.suspicions.clear();
  }

  Clock& clock_;
  const kube::Resource& resource_;
  const ProbeOptions& options_;
  std::unordered_map<std::string, Error>& silent_;
  std::deque<Cache> caches_;
  Revisions latest_;
  uint64_t latest_version_ = 0;
  Instant compared_at_;
};

}  // namespace

std::string_view Name(CacheState state) {
  constexpr std::array<std::string_view, 3> kNames{"not-observed", "stale", "unreachable"};
  return kNames[static_cast<size_t>(state)];
}

std::vector<CacheResult> ProbeCaches(const kube::Client& client, const ApiServers& servers,
                                     std::span<const kube::Resource> resources,
                                     const ProbeOptions& options) {
  std::unordered_map<std::string, Error> silent;
  std::deque<ResourceProbe> probes;
  Duration sampling_left = kSamplingTime;
  for (const kube::Resource& resource : resources) {
    options.progress(fmt::format("comparing the caches of {}", resource.Name()));
    const Instant start = client.clock().Now();
    // Half of what is left, since most resources are small and need none of their share.
    const bool last = probes.size() + 1 == resources.size();
    probes.emplace_back(client.clock(), servers, resource, options, silent)
        .Compare(sampling_left / (last ? 1 : 2));
    sampling_left -= std::min(sampling_left, client.clock().Since(start));
  }

  while (std::ranges::count_if(probes, [](ResourceProbe& probe) { return probe.Follow(); }) > 0) {
    options.progress("a cache is behind etcd; waiting to see whether it catches up");
    if (!client.Sleep(kFollowPause)) break;
  }

  std::vector<CacheResult> results;
  for (size_t server = 0; server < servers.all.size(); ++server) {
    for (ResourceProbe& probe : probes) results.push_back(probe.Finish(server));
  }
  return results;
}

std::vector<std::string> DropOptional(std::vector<CacheResult>& results) {
  std::vector<std::string> refused;
  for (const CacheResult& result : results) {
    const model::Kind kind = model::KindSpelled(result.resource).value_or(model::Kind());
    const bool proven = std::ranges::any_of(results, [&](const CacheResult& other) {
      return other.proof && other.resource == result.resource;
    });
    if (!proven && model::IsOptional({std::string(kind->name), "", result.reason}) &&
        std::ranges::count(refused, result.resource) == 0) {
      refused.push_back(result.resource);
    }
  }
  std::erase_if(results, [&](const CacheResult& result) {
    return std::ranges::count(refused, result.resource) > 0;
  });
  return refused;
}

std::vector<model::StaleCache> Proofs(std::span<const CacheResult> results) {
  std::vector<model::StaleCache> proofs;
  for (const CacheResult& result : results) {
    if (result.proof) proofs.push_back(*result.proof);
  }
  return proofs;
}

}  // namespace truestatus::live
