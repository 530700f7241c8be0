#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <stop_token>
#include <string>
#include <vector>

#include "kube/watch.h"
#include "live/mirror_store.h"

namespace truestatus::live {

using Version = std::optional<uint64_t>;  // Empty for an object that does not exist.

// Whether a mirror that holds `held` has missed something, given that etcd had `before` a while
// before that and `after` just after.
bool ProvesMissed(Version before, Version held, Version after);

// What etcd has. With "0", what that server's cache has.
Result<Version> ReadVersion(const kube::Client& client, const model::ObjectKey& key,
                            const std::string& resource_version = "");

struct Missed {
  size_t feed = 0;
  model::ObjectKey key;
  Version truth;
  bool readable = true;  // Otherwise we may only list it.
};

// One comparison of a mirror with fresh reads. Lists find the objects that differ. Those may only
// be in flight, or the list may come from a cache with a hole, so single reads must prove it.
class Comparison {
 public:
  Comparison(const kube::Client& client, std::stop_token stop, const MirrorStore& store);

  Result<> AddList(size_t feed, const kube::Collection& collection);
  void AddObject(size_t feed, const model::ObjectKey& key);
  // It waits only while something differs.
  Result<std::vector<Missed>> Finish();

 private:
  struct Suspect {
    size_t feed = 0;
    model::ObjectKey key;
    Version fresh;
    Version held;
  };

  void AwaitEvents(std::vector<Suspect>& suspects) const;
  // False if we may list but not get, so that the list has to be believed.
  Result<bool> ReadAgain(Suspect& suspect) const;

  kube::Client client_;
  std::stop_token stop_;
  const MirrorStore& store_;
  std::vector<Suspect> listed_;
  std::vector<Suspect> named_;
};

}  // namespace truestatus::live
