#pragma once

#include <future>
#include <optional>
#include <set>
#include <stop_token>
#include <string>
#include <vector>

#include "live/probe.h"
#include "verify/report.h"

namespace truestatus::live {

// The caches that could explain what has been seen.
struct Leads {
  std::set<model::Kind> kinds;
  std::set<std::string> namespaces;
  std::set<model::ObjectKey> objects;

  // That the status of `object` is not right.
  void AddStatus(const model::ObjectKey& object);
  // That a list had `object` wrong.
  void AddListed(const model::ObjectKey& object);
  // The one namespace to probe; empty for all.
  std::string ns() const { return namespaces.size() == 1 ? *namespaces.begin() : ""; }
};

struct CacheEvidence {
  std::vector<model::StaleCache> proofs;
  std::string caveat;  // If some cache could not be probed: which, and why.
};

// Probes caches on behalf of a check, while the check waits.
class CacheInquiry {
 public:
  CacheInquiry(const kube::Client& client, std::vector<std::string> api_servers, Seconds patience);
  CacheInquiry(const CacheInquiry&) = delete;
  CacheInquiry& operator=(const CacheInquiry&) = delete;
  ~CacheInquiry() { Stop(); }

  // Returns at once. Only the first call does anything.
  void Begin(const Leads& leads);
  // Waits for what was begun, and probes whatever that did not cover.
  CacheEvidence Conclude(const Leads& leads);
  // From any thread.
  void Stop() { stop_.request_stop(); }

 private:
  std::vector<CacheResult> Probe(const Leads& leads);
  std::string Caveat(std::span<const CacheResult> results) const;

  std::stop_source stop_;
  kube::Client client_;
  std::vector<std::string> urls_;
  Seconds patience_;
  std::optional<Result<ApiServers>> servers_;
  Leads begun_;
  std::future<std::vector<CacheResult>> results_;  // Last, so that its thread ends first.
};

}  // namespace truestatus::live
