#pragma once

#include <cstdint>
#include <vector>

#include "kube/read.h"
#include "kube/watch_reader.h"

namespace truestatus::kube {

// List, then watch. Each step is one request; the caller decides when to take the next, and through
// which server.
//
//   kSuspended --may watch--> kListing --listed--> kWatching --ended or broken--> kWatching
//                                 ^-------rejected-----'
//
// As in client-go, any error of the server's but a 429 rejects the watch's version, and so does a
// watch that ends at once with nothing. A refusal of the user says nothing of the version.
class Watch {
 public:
  enum class State : uint8_t { kSuspended, kListing, kWatching };

  explicit Watch(Collection collection);

  Result<> Step(const Client& client, const DeltaSink& sink);

  // A list may come from the very cache that had the `witnesses` wrong, so those are read one by
  // one.
  void Relist(std::vector<model::ObjectKey> witnesses);
  // Lists no more until the server takes a watch, since a list that cannot be kept up misleads.
  void Suspend() { state_ = State::kSuspended; }

  State state() const { return state_; }
  const Collection& collection() const { return collection_; }
  // The Retry-After that the last step's watch was refused with, or 0.
  Seconds retry_after() const { return retry_after_; }

 private:
  Result<> AskToWatch(const Client& client);
  Result<> ListAll(const Client& client, const DeltaSink& sink);
  Result<> Follow(const Client& client, const DeltaSink& sink);
  Request WatchRequest(Seconds length) const;

  Collection collection_;
  State state_ = State::kListing;
  Seconds retry_after_{0};
  std::vector<model::ObjectKey> witnesses_;
  WatchReader reader_;
};

}  // namespace truestatus::kube
