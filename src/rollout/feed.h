#pragma once

#include <functional>
#include <optional>

#include "live/mirror.h"
#include "rollout/errand.h"
#include "rollout/pace.h"

namespace truestatus::rollout {

// One workload and the facts below it, kept up by watches.
class Feed : private live::MirrorObserver {
 public:
  using OnVersion = std::function<void(const model::Object& workload)>;

  // `on_version` is told of each later version of the workload, as kubectl's watch would be.
  Feed(const kube::Client& client, const model::Object& workload, OnVersion on_version);

  // Returns as soon as there is news.
  void Wait(Duration timeout);

  // Has the watches checked against fresh reads, and replaced if they have fallen silent.
  void Compare();

  // Whether the cluster may be judged: it is whole, and not behind what was read at the start.
  bool usable() const;
  std::optional<Error> Blindness() const;
  // The workload is gone, or another has taken its name.
  bool deleted() const { return deleted_; }
  // The highest resourceVersion that the workload has been seen at.
  uint64_t version() const { return latest_.resource_version; }
  live::Mirror& mirror() { return mirror_; }

 private:
  void Before(const model::ObjectKey& key, const model::Object* next) override;
  bool HoldsLatest() const;
  void See(const model::Object& workload);
  void Poll();

  model::ObjectKey key_;
  model::Meta latest_;
  OnVersion on_version_;
  live::Mirror mirror_;
  Errand<Result<std::optional<model::Object>>> poll_;
  Pace poll_pace_{Seconds(1), Seconds(1)};
  bool deleted_ = false;
};

}  // namespace truestatus::rollout
