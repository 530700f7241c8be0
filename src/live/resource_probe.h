#pragma once

#include <chrono>
#include <deque>
#include <optional>
#include <unordered_map>
#include <vector>

#include "live/cache_view.h"
#include "live/probe.h"
#include "live/revisions.h"

namespace truestatus::live {

// The probe of one resource on every server. Lists only point to objects: what is held against a
// cache is always a GET from etcd.
class ResourceProbe {
 public:
  // `silent` holds the servers that have stopped answering, so that no other probe waits for them.
  // The references must outlive it.
  ResourceProbe(Clock& clock, const ApiServers& servers, kube::Resource resource,
                const ProbeOptions& options, std::unordered_map<std::string, Error>& silent);

  // Finds the objects of which some cache is behind. If it has to read them one by one for that, it
  // takes about `sampling_time` at most.
  void Compare(Duration sampling_time);
  // Reads those again. Returns whether any cache is still undecided.
  bool Follow();
  // What is undecided by now counts as not probed.
  CacheResult ResultFor(size_t server) const;

 private:
  struct Suspicion {
    model::ObjectKey key;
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
  };

  void ListAll();
  std::vector<model::ObjectKey> Candidates() const;
  void Sample(Cache& cache, Duration time);
  // False if etcd could not be read.
  bool Examine(const model::ObjectKey& key);
  Result<bool> StillBehind(Cache& cache, Suspicion& suspicion);
  void Follow(Cache& cache);
  void Prove(Cache& cache, Seconds watched);
  void GiveUp(Cache& cache, const Error& error);

  Clock& clock_;
  kube::Resource resource_;
  const ProbeOptions& options_;
  std::unordered_map<std::string, Error>& silent_;
  std::vector<Cache> caches_;
  Revisions latest_;
  uint64_t latest_version_ = 0;
  Instant compared_at_;
};

}  // namespace truestatus::live
