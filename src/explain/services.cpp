#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "explain/grower.h"
#include "status/endpoints.h"
#include "verify/chain.h"

namespace truestatus::explain {
namespace {

using model::Kind;

// Counts a pod once, however many ports and address families it is listed under.
class BackendTally {
 public:
  void Add(const model::Backend& backend) {
    bool& ready = ready_[(backend.pod_name.empty() ? backend.ip : backend.pod_name).str()];
    ready = ready || backend.ready;
  }
  void Add(const model::BackendGroup& group) {
    for (const model::Backend& backend : group.backends) Add(backend);
  }
  void Add(const model::Cluster& cluster, const model::ObjectKey& key) {
    if (key.kind == Kind::kEndpointSlice) {
      if (const auto* slice = cluster.Find<model::EndpointSlice>(key.ns, key.name)) {
        Add(slice->group);
      }
    } else if (const auto* endpoints = cluster.Find<model::Endpoints>(key.ns, key.name)) {
      for (const model::BackendGroup& subset : endpoints->subsets) Add(subset);
    }
  }

  bool Holds(const model::Symbol& pod) const { return ready_.contains(pod.str()); }

  std::string str() const {
    if (ready_.empty()) return "no backends";
    const auto ready =
        std::ranges::count_if(ready_, [](const auto& entry) { return entry.second; });
    return fmt::format("{}/{} backends ready", ready, ready_.size());
  }

 private:
  std::map<std::string, bool> ready_;
};

status::BackendRecount RecountFor(Kind kind, const model::Service& service, const Grower& grower) {
  return kind == Kind::kEndpoints ? status::RecountEndpoints(service, grower.facts())
                                  : status::RecountSlices(service, grower.facts());
}

// What `key` should hold. Which slice gets a backend that all of them lack is not ours to say.
BackendTally Wanted(const model::ObjectKey& key, const model::Service& service,
                    const Grower& grower) {
  BackendTally here;
  BackendTally elsewhere;
  here.Add(grower.cluster(), key);
  if (key.kind == Kind::kEndpointSlice) {
    for (const auto* slice : grower.cluster().SlicesOf(key.ns, service.meta.name)) {
      if (slice->meta.name != key.name) elsewhere.Add(slice->group);
    }
  }
  BackendTally wanted;
  for (const status::WantedBackend& entry : RecountFor(key.kind, service, grower).status) {
    const model::Symbol& pod = entry.pod->meta.name;
    if (here.Holds(pod) || !elsewhere.Holds(pod)) wanted.Add(entry.backend);
  }
  return wanted;
}

// `pods` holds the branches of the pods below it. Their findings make its count untrue.
Branch BackendsBranch(Grower& grower, const model::ObjectKey& key, const model::Service* service,
                      const std::vector<Branch>& pods) {
  Branch branch = grower.Start(key);
  BackendTally held;
  held.Add(grower.cluster(), key);
  branch.reported = grower.cluster().FindMeta(key) != nullptr ? held.str() : "does not exist";
  branch.children = pods;
  const bool managed = service != nullptr && status::HasManagedBackends(*service);
  Grower::Settle(branch, managed ? Wanted(key, *service, grower).str() : "not these");
  return branch;
}

// A branch that holds only the pods that the Service selects, and what there is to say of them.
Branch Selected(Grower& grower, const model::Service& service, Kind kind) {
  Branch branch;
  if (service.external_name) {
    branch.notes.emplace_back("the Service is an ExternalName: a DNS alias, with no backends");
  } else if (!status::HasManagedBackends(service)) {
    branch.notes.emplace_back("the Service has no selector, so someone else keeps its backends");
  } else {
    const status::BackendRecount recount = RecountFor(kind, service, grower);
    if (recount.pods.empty() && grower.Lists(Kind::kPod, service.meta.ns)) {
      branch.notes.push_back(
          fmt::format("the Service's selector, {}, matches no pod", service.selector.str()));
    }
    if (service.publish_not_ready) {
      branch.notes.emplace_back("publishNotReadyAddresses: pods get traffic, ready or not");
    }
    AddPods(grower, branch, recount.pods);
  }
  return branch;
}

}  // namespace

Branch GrowService(Grower& grower, const model::Service& service) {
  const model::Cluster& cluster = grower.cluster();
  // Traffic follows the slices, so the Endpoints speak for the Service only where there is none.
  const Kind leading = cluster.SlicesOf(service.meta.ns, service.meta.name).empty()
                           ? Kind::kEndpoints
                           : Kind::kEndpointSlice;
  Branch branch = Selected(grower, service, leading);
  branch.label = model::KeyOf(service).str();
  std::vector<model::ObjectKey> keys;
  for (const verify::Judgement& judgement : grower.JudgementsOf(model::KeyOf(service))) {
    if (judgement.object.key.kind != Kind::kService) keys.push_back(judgement.object.key);
  }
  std::sort(keys.begin(), keys.end());

  BackendTally held;
  std::vector<Branch> lists;
  for (const model::ObjectKey& key : keys) {
    if (key.kind == leading) held.Add(cluster, key);
    lists.push_back(BackendsBranch(grower, key, &service, branch.children));
    lists.back().children.clear();
  }
  branch.children.insert(branch.children.begin(), lists.begin(), lists.end());
  if (lists.empty()) {
    if (!service.external_name) branch.notes.emplace_back("no Endpoints or slice of it was read");
    return branch;
  }
  BackendTally wanted;
  for (const status::WantedBackend& entry : RecountFor(leading, service, grower).status) {
    wanted.Add(entry.backend);
  }
  branch.reported = held.str();
  Grower::Settle(branch, status::HasManagedBackends(service) ? wanted.str() : "not these");
  return branch;
}

Branch GrowBackends(Grower& grower, const model::ObjectKey& endpoints_or_slice) {
  const model::ObjectKey unit = verify::UnitOf(grower.cluster(), endpoints_or_slice);
  const auto* service = unit.kind == Kind::kService
                            ? grower.cluster().Find<model::Service>(unit.ns, unit.name)
                            : nullptr;
  const Branch selected = service != nullptr ? Selected(grower, *service, endpoints_or_slice.kind)
                                             : Branch{.notes = {"no Service of it was read"}};
  Branch branch = BackendsBranch(grower, endpoints_or_slice, service, selected.children);
  std::ranges::copy(selected.notes, std::back_inserter(branch.notes));
  return branch;
}

}  // namespace truestatus::explain
