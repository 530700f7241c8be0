#pragma once

#include <optional>

#include "kube/client.h"
#include "model/cluster.h"
#include "repair/evidence.h"
#include "repair/step.h"

namespace truestatus::repair {

// Asks one pod's node, as often as it takes, whether its Ready condition may be written.
class ReadinessCheck {
 public:
  // The first call takes the first sample. kEnough holds for the pod at the step's version, now.
  // What cannot be read is a refusal that names it.
  Evidence Ask(const kube::Client& client, const Step& step, const model::Cluster& cluster);

 private:
  Result<Evidence> Weigh(const kube::Client& client, const Step& step, const model::Pod& pod,
                         const model::Heartbeats& clock);

  std::optional<Glimpse> first_;
  model::Heartbeats heartbeats_;
  Time deadline_;
};

}  // namespace truestatus::repair
