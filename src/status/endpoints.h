#pragma once

#include <vector>

#include "status/facts.h"

namespace truestatus::status {

// One entry that a Service's Endpoints or slices should hold.
struct WantedBackend {
  const model::Pod* pod = nullptr;
  model::IpFamily family = model::IpFamily::kV4;
  model::Backend backend;
  std::vector<model::Port> ports;

  // An old controller may keep a pod that has ended. If it does, the entry must be right.
  bool optional() const { return pod->terminal(); }
};

using BackendRecount = Recount<std::vector<WantedBackend>>;

// Whether the two controllers keep this Service's backends.
bool HasManagedBackends(const model::Service& service);

BackendRecount RecountEndpoints(const model::Service& service, const Facts& facts);
BackendRecount RecountSlices(const model::Service& service, const Facts& facts);

}  // namespace truestatus::status
