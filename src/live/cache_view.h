#pragma once

#include <functional>
#include <string>

#include "decode/decoder.h"
#include "kube/read.h"
#include "live/cache_proof.h"
#include "live/servers.h"

namespace truestatus::live {

// One resource as one API server shows it, from its cache or from etcd. It reads only metadata.
class CacheView {
 public:
  // The kind of each key is of no account.
  using Sink = std::function<void(const model::ObjectKey&, const Revision&)>;

  struct Cached {
    Copy copy;
    uint64_t reached = 0;  // By the whole cache, in that very read.
  };

  // `server` must have been reached.
  CacheView(const ApiServer& server, kube::Resource resource, const std::string& ns);
  // The kind and namespace of that key, on the server that the client talks to.
  CacheView(const kube::Client& client, const model::ObjectKey& key);

  // Each list returns the version that it stands at.
  Result<uint64_t> ListCache(const Sink& sink);
  // With `from_etcd`, it takes the costlier way to etcd, where the server has one.
  Result<uint64_t> ListLatest(bool from_etcd, const Sink& sink);
  // Whether ListLatest can get past the cache at all.
  bool CanListEtcd() const;

  Result<Copy> GetFromEtcd(const model::ObjectKey& key);
  Result<Cached> GetFromCache(const model::ObjectKey& key);

  // Has the server ask etcd how far its feed has come. A working feed of a quiet resource then
  // moves on, which tells a hole from a freeze. Servers before 1.31 cannot be made to ask.
  void AskForProgress() const;

  // An API server that outlives a restore of etcd keeps the writes that were undone, and takes in
  // no new one until etcd has counted past them. Its lists then agree with each other, and are
  // false. These take a failure for no proof.
  //
  // The proof, if etcd has not reached the cache's version, which is asked for unless it is given.
  std::optional<model::StaleCache> FindRestore(std::optional<uint64_t> version = {});
  // The proof, if what etcd has `stored` is earlier than what a list or a watch had `brought`.
  std::optional<model::StaleCache> FindUndoneWrite(const model::ObjectKey& key, const Copy& stored,
                                                   uint64_t brought);

  // With no key, the versions are those of the whole cache.
  model::StaleCache ProofOf(model::Staleness staleness, const model::ObjectKey& key,
                            const Copy& stored, const Copy& cached) const;

 private:
  Result<uint64_t> List(kube::ListOptions options, const Sink& sink);
  kube::ListOptions ListOfNothing() const;
  Result<model::Meta> Decode(std::string_view json);

  std::string address_;
  kube::Client client_;
  int minor_;
  kube::Resource resource_;
  std::string ns_;
  decode::Decoder decoder_;
};

// Even the name of a Secret can tell something.
inline bool IsSecret(const kube::Resource& resource) { return resource.Name() == "secrets"; }

}  // namespace truestatus::live
