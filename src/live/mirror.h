#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "base/time.h"
#include "kube/client.h"
#include "model/cluster.h"

namespace truestatus::live {

// What a Mirror survives.
enum class Mishap : uint8_t {
  kBadEvent,  // A malformed or oversized event.
  kExpired,   // 410: the kind is listed again.
  kFailed,    // A request failed, and is tried again.
  kGap,       // A kind is forbidden or not served.
  kBehind,    // Fresh reads proved that a watch has missed something.
  kMoved,     // It now reads through another API server.
};

std::string_view Name(Mishap mishap);

struct Selectors {
  std::string labels;
  std::string fields;
};

struct MirrorOptions {
  // Leases are those of the nodes and the controller manager, whatever `ns` is. Events are only
  // the warnings.
  std::vector<model::Kind> kinds;
  std::string ns;  // Empty for all namespaces.
  // Narrows a kind. Its coverage is proven all the same, so leave in all that is judged from.
  std::map<model::Kind, Selectors> only;
  // The URLs of the servers that it may move to. If none is named, it asks the cluster.
  std::vector<std::string> apiservers;
  // How often everything is compared with fresh reads. In a large cluster it is stretched, so that
  // the comparing takes a small share of the time.
  Duration compare_every = Seconds(30);
  // Called from any thread. The kind is empty if the mishap concerns them all.
  std::function<void(Mishap, std::optional<model::Kind>, const Error&)> on_mishap;
};

// Told of every change by Mirror::Wait, on its caller's thread. The first lists are not changes.
class MirrorObserver {
 public:
  virtual ~MirrorObserver() = default;

  // The cluster still holds the old object, if there is one. `next` is null for a deletion.
  virtual void Before(const model::ObjectKey& /*key*/, const model::Object* /*next*/) {}
  // The cluster now holds the new one.
  virtual void After(const model::ObjectKey& /*key*/) {}
  // The kind has become a gap in the cluster's coverage, or has ceased to be one.
  virtual void CoverageChanged(model::Kind /*kind*/) {}
};

// A model::Cluster that is kept up by list and watch, and that finds out when it is not.
//
// Its own threads do the reading, and try again for as long as it lives. The cluster changes only
// inside Wait and Put, and never shows half a list. Use a Mirror from one thread.
//
//   Mirror mirror(client, {.kinds = kinds, .ns = "shop"});
//   while (...) {
//     mirror.Wait(1s);
//     if (!mirror.Blindness()) Use(mirror.cluster(), mirror.Now());
//   }
class Mirror {
 public:
  Mirror(const kube::Client& client, MirrorOptions options);
  ~Mirror();  // Ends its requests at once.

  // Waits until there is news or the time is up, and applies a bounded batch of it. Returns whether
  // the cluster changed.
  bool Wait(Duration timeout, MirrorObserver* observer = nullptr);

  // A kind that is forbidden or not served is a gap in its coverage. The caller may set the members
  // that no watch fills, such as `stale_caches`. Other threads read the objects and the coverage.
  model::Cluster& cluster();
  const model::Cluster& cluster() const;
  // Takes in an object that the caller has read by itself. No observer is told.
  void Put(model::Object object);

  // Whether every kind has been listed once, or found to be a gap.
  bool listed() const;
  // Why the cluster must not be judged now; empty if it may be. While the first lists are merely
  // under way, the code is kCancelled. Any other is that of a real failure.
  std::optional<Error> Blindness() const;
  // The API server's clock. Meaningful once listed.
  Time Now() const;
  // How long the oldest news that Wait has yet to apply has been waiting.
  Duration Lag() const;
  // A client of the server that it reads through now. For any thread.
  kube::Client client() const;

  // Asks for a comparison with fresh reads soon: of the kinds and namespaces of these objects, and
  // of some of the objects one by one. A key with no name stands for its kind and namespace alone.
  // Do so before you act on a disagreement. Returns a ticket.
  uint64_t Compare(std::vector<model::ObjectKey> objects);
  // Whether that comparison is over, and the cluster has taken in whatever it showed to be missing.
  bool Compared(uint64_t ticket) const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace truestatus::live
