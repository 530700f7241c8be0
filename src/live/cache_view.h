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

  // `server` must have been reached, and must outlive the view.
  CacheView(const ApiServer& server, kube::Resource resource, const std::string& ns);

  // Each list returns the version that it stands at.
  Result<uint64_t> ListCache(const Sink& sink);
  // With `from_etcd`, it takes the costlier way to etcd, where the server has one.
  Result<uint64_t> ListLatest(bool from_etcd, const Sink& sink);
  // Whether ListLatest can get past the cache at all.
  bool CanListEtcd() const;

  Result<Copy> GetFromEtcd(const model::ObjectKey& key);
  // With the version that the whole cache had reached in that very read.
  Result<std::pair<Copy, uint64_t>> GetFromCache(const model::ObjectKey& key);

  // Has the server ask etcd how far its feed has come. A working feed of a quiet resource then
  // moves on, which tells a hole from a freeze. Servers before 1.31 cannot be made to ask.
  void AskForProgress() const;

  // The version that the whole cache has reached.
  Result<uint64_t> CacheVersion();
  // The proof, if etcd has not reached that version of the cache's. A failure proves nothing.
  std::optional<model::StaleCache> AheadOfEtcd(uint64_t version) const;

 private:
  Result<uint64_t> List(kube::ListOptions options, const Sink& sink);
  kube::ListOptions ListOfNothing() const;
  Result<model::Meta> Decode(std::string_view json);

  const std::string& address_;
  const kube::Client& client_;
  int minor_;
  kube::Resource resource_;
  std::string ns_;
  decode::Decoder decoder_;
};

}  // namespace truestatus::live
