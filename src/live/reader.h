#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "base/progress.h"
#include "kube/read.h"
#include "model/cluster.h"
#include "verify/chain.h"

namespace truestatus::live {

// What is read of a kind for a namespace, or for all. Leases are the nodes', whatever `ns` is.
// Events are only the warnings.
kube::Collection CollectionOf(model::Kind kind, const std::string& ns);
// That part of it. `whole` has no selector but CollectionOf's.
kube::Collection PartOf(kube::Collection whole, const verify::Listing& listing);

// A refusal that leaves a gap, and does not end a check: "forbidden" or "not-served".
std::optional<std::string> GapReason(const Error& error);
// Also for any failure of a custom kind, as behind a broken APIService or conversion webhook.
bool IsGap(model::Kind kind, const Error& error);
// Records that the kind was listed there, or else the gap that the refusal leaves.
void NoteCoverage(model::Coverage& coverage, model::Kind kind, const std::string& ns,
                  const std::optional<Error>& refusal);

// Told of every change that is made to the cluster under examination, in order.
class Journal {
 public:
  virtual ~Journal() = default;

  // `json` is the object as the server sent it.
  virtual void Put(const model::Object& object, std::string_view json) = 0;
  virtual void Erase(const model::ObjectKey& key) = 0;
  // What was told so far has been judged as of `now`.
  virtual void Looked(Time now) = 0;
};

// Copies objects from a server into a Cluster.
//
// From Kubernetes 1.31 a list can come from a watch cache that has lost an event, while a GET
// always comes from etcd. So a list never undoes what a GET has shown.
class Reader {
 public:
  Reader(kube::Client client, model::Cluster& cluster, Journal* journal = nullptr,
         Progress progress = NoProgress)
      : client_(std::move(client)),
        cluster_(cluster),
        journal_(journal),
        progress_(std::move(progress)) {}

  // Adds what is listed, and removes what has gone. Several threads may list at once.
  Result<> List(const verify::Listing& listing);
  // Each is replaced by etcd's copy, or erased. Returns those that the user may not get.
  Result<std::vector<model::ObjectKey>> Get(std::span<const model::ObjectKey> keys);

  // Those that a GET found to differ from what a list should already have shown.
  const std::vector<model::ObjectKey>& mislisted() const { return mislisted_; }

  // The resourceVersion of the first list of that kind; 0 if there has been none.
  uint64_t FirstListedAt(model::Kind kind) const {
    const auto found = first_listed_at_.find(kind);
    return found == first_listed_at_.end() ? 0 : found->second;
  }

  const kube::Client& client() const { return client_; }
  model::Cluster& cluster() { return cluster_; }

 private:
  void PutListed(model::Object object, std::string_view json);
  Result<> RemoveUnlisted(const verify::Listing& listing, std::vector<model::ObjectKey> listed);
  Result<> GetOne(const model::ObjectKey& key);
  // Of an object that etcd lacks. Returns whether the cluster had it.
  bool Forget(const model::ObjectKey& key);

  // The caller holds the mutex.
  void Put(model::Object object, std::string_view json);
  void Erase(const model::ObjectKey& key);

  kube::Client client_;
  model::Cluster& cluster_;
  Journal* journal_;
  Progress progress_;

  std::mutex mutex_;
  std::unordered_map<model::ObjectKey, model::Symbol> gone_;  // The UIDs that a GET did not find.
  std::map<model::Kind, uint64_t> first_listed_at_;           // As a resourceVersion.
  std::unordered_map<model::ObjectKey, uint64_t> undone_;  // Listed versions above a later GET's.
  std::vector<model::ObjectKey> mislisted_;
};

}  // namespace truestatus::live
