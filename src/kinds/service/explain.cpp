#include <fmt/core.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "explain/tree_builder.h"
#include "kinds/describe.h"
#include "kinds/service/service.h"
#include "verify/chain.h"

namespace truestatus::kinds {
namespace {

using model::Kind;

enum class BackendState : uint8_t { kNoPort, kNotReady, kReady };

struct BackendCounts {
  void Add(BackendState state) {
    ++all;
    ready += state == BackendState::kReady ? 1 : 0;
    portless += state == BackendState::kNoPort ? 1 : 0;
  }

  std::string str() const {
    if (all == 0) return "no backends";
    if (portless == all) return Count(portless, "backend") + " with no port";
    return fmt::format("{}/{} backends ready", ready, all);
  }

  int64_t all = 0;
  int64_t ready = 0;
  int64_t portless = 0;
};

// Counts a pod once, however many ports and address families it is listed under.
class BackendTally {
 public:
  // A Service that has ports sends nothing to a backend that has none.
  explicit BackendTally(const Service* service = nullptr)
      : needs_port_(service != nullptr && !service->ports.empty()) {}

  void Add(const Backend& backend, std::span<const model::Port> ports) {
    BackendState& state = states_[backend.name()];
    if (needs_port_ && ports.empty()) return;
    state = std::max(state, backend.ready ? BackendState::kReady : BackendState::kNotReady);
  }

  void Add(const BackendGroup& group) {
    for (const Backend& backend : group.backends) Add(backend, group.ports);
  }

  void Add(const model::Cluster& cluster, const model::ObjectKey& key) {
    if (key.kind == EndpointSlice::kKind) {
      if (const auto* slice = cluster.Find<EndpointSlice>(key.ns, key.name)) {
        Add(slice->group);
      }
    } else if (const auto* endpoints = cluster.Find<Endpoints>(key.ns, key.name)) {
      for (const BackendGroup& subset : endpoints->subsets) Add(subset);
    }
  }

  bool Holds(const model::Symbol& pod) const { return states_.contains(pod); }

  BackendCounts Without(const BackendTally& other) const {
    BackendCounts counts;
    for (const auto& [name, state] : states_) {
      if (!other.Holds(name)) counts.Add(state);
    }
    return counts;
  }

  // Adds those that `other` holds too, in time that follows the size of `other`.
  BackendCounts Among(const BackendTally& other, BackendCounts counts) const {
    for (const auto& [name, state] : other.states_) {
      if (const auto own = states_.find(name); own != states_.end()) counts.Add(own->second);
    }
    return counts;
  }

  std::string str() const { return Without(BackendTally()).str(); }

 private:
  bool needs_port_;
  std::unordered_map<model::Symbol, BackendState> states_;
};

const BackendRecount& RecountFor(Kind kind, const Service& service, const TreeBuilder& builder) {
  return kind == Endpoints::kKind ? Derived<RecountEndpoints>(service, builder.facts())
                                  : Derived<RecountSlices>(service, builder.facts());
}

// Stands for `actual` where a list is wrong, but no selector says what would be right.
constexpr std::string_view kOtherBackends = "other backends";

// Deals a Service's pods out to its lists of one kind. A list is concerned with all but those that
// only other slices hold: which slice gets a backend that all of them lack is not ours to say.
class Division {
 public:
  Division(Kind kind, const Service* service, const TreeBuilder& builder)
      : cluster_(builder.cluster()),
        service_(service),
        managed_(service != nullptr && HasManagedBackends(*service)),
        wanted_(service) {
    if (!managed_) return;
    for (const auto* slice : cluster_.Naming<EndpointSlice>(service->meta.ns, service->meta.name)) {
      if (kind == EndpointSlice::kKind) in_slices_.Add(slice->group);
    }
    for (const WantedBackend& entry : RecountFor(kind, *service, builder).status) {
      wanted_.Add(entry.backend, entry.ports);
    }
    in_no_slice_ = wanted_.Without(in_slices_);
  }

  // A key with no name stands for all the lists.
  void KeepThoseOf(const model::ObjectKey& list, std::vector<status::Share>& pods) const {
    if (list.name.empty()) return;
    const BackendTally held = Held(list);
    std::erase_if(pods, [&](const status::Share& share) {
      return !held.Holds(share.pod->meta.name) && in_slices_.Holds(share.pod->meta.name);
    });
  }

  // `doubt` is of the pods below the list, whose findings make its count untrue.
  void Fill(TreeNode& branch, const model::ObjectKey& list, explain::Doubt doubt) const {
    const BackendTally held = Held(list);
    branch.reported = cluster_.FindMeta(list) != nullptr ? held.str() : "does not exist";
    if (!branch.judgement) {
      branch.remark = "not judged";
      return;
    }
    const BackendCounts wanted =
        list.kind == EndpointSlice::kKind ? wanted_.Among(held, in_no_slice_) : in_no_slice_;
    TreeBuilder::Settle(branch, managed_ ? wanted.str() : std::string(kOtherBackends), doubt);
  }

 private:
  BackendTally Held(const model::ObjectKey& list) const {
    BackendTally held(service_);
    held.Add(cluster_, list);
    return held;
  }

  const model::Cluster& cluster_;
  const Service* service_;
  bool managed_;
  BackendTally wanted_;
  BackendTally in_slices_;
  BackendCounts in_no_slice_;
};

void NoteUnmatchedPorts(TreeNode& branch, const Service& service,
                        std::span<const status::Share> pods, const status::Facts& facts) {
  for (const ServicePort& port : service.ports) {
    const auto lacking = std::ranges::count_if(
        pods, [&](const status::Share& share) { return !HasTargetPort(*share.pod, port, facts); });
    if (lacking == 0) continue;
    branch.notes.push_back(
        lacking == std::ssize(pods)
            ? fmt::format("its targetPort {} serves nothing: no pod has a {} port of that name",
                          port.target_name.view(), port.protocol.view())
            : fmt::format("its targetPort {} leaves out {} with no {} port of that name",
                          port.target_name.view(), Count(lacking, "pod"), port.protocol.view()));
  }
}

// A branch that holds only the Service's pods that concern `key`, and what there is to say of them.
TreeNode Selected(TreeBuilder& builder, const Service& service, const model::ObjectKey& key,
                  const Division& division) {
  TreeNode branch;
  if (service.external_name) {
    branch.notes.emplace_back("the Service is an ExternalName: a DNS alias, with no backends");
  } else if (!HasManagedBackends(service)) {
    branch.notes.emplace_back("the Service has no selector, so someone else keeps its backends");
  } else {
    std::vector<status::Share> pods = RecountFor(key.kind, service, builder).pods;
    if (pods.empty() && builder.facts().Lists(model::Pod::kKind, service.meta.ns)) {
      branch.notes.push_back(
          fmt::format("the Service's selector, {}, matches no pod", service.selector.str()));
    }
    NoteUnmatchedPorts(branch, service, pods, builder.facts());
    if (service.publish_not_ready) {
      branch.notes.emplace_back("publishNotReadyAddresses: pods get traffic, ready or not");
    }
    division.KeepThoseOf(key, pods);
    explain::AddPods(builder, branch, pods);
  }
  return branch;
}

// Its Endpoints and slices, and those that it should have.
std::set<model::ObjectKey> ListsOf(TreeBuilder& builder, const Service& service) {
  std::set<model::ObjectKey> keys;
  for (const verify::Judgement& judgement : builder.JudgementsOf(model::KeyOf(service))) {
    if (judgement.object.key.kind != Service::kKind) keys.insert(judgement.object.key);
  }
  for (const auto* slice :
       builder.cluster().Naming<EndpointSlice>(service.meta.ns, service.meta.name)) {
    keys.insert(model::KeyOf(*slice));
  }
  const model::ObjectKey endpoints{Endpoints::kKind, service.meta.ns, service.meta.name};
  if (builder.cluster().FindMeta(endpoints) != nullptr) keys.insert(endpoints);
  return keys;
}

}  // namespace

TreeNode ExplainService(TreeBuilder& builder, const Service& service) {
  const model::Cluster& cluster = builder.cluster();
  // Traffic follows the slices, so the Endpoints speak for the Service only where there is none.
  const Kind leading = cluster.Naming<EndpointSlice>(service.meta.ns, service.meta.name).empty()
                           ? Endpoints::kKind
                           : EndpointSlice::kKind;
  const Division of_endpoints(Endpoints::kKind, &service, builder);
  const Division of_slices(EndpointSlice::kKind, &service, builder);
  TreeNode branch = Selected(builder, service, {leading}, of_slices);
  const explain::Doubt doubt = explain::DoubtBelow(branch);
  branch.label = model::KeyOf(service).str();
  BackendTally held(&service);
  BackendTally wanted(&service);
  std::vector<TreeNode> lists;
  for (const model::ObjectKey& key : ListsOf(builder, service)) {
    TreeNode& list = lists.emplace_back(builder.Start(key));
    (key.kind == Endpoints::kKind ? of_endpoints : of_slices).Fill(list, key, doubt);
    if (key.kind == leading) held.Add(cluster, key);
    if (key.kind == leading && !list.judgement) wanted.Add(cluster, key);
  }
  branch.children.insert(branch.children.begin(), lists.begin(), lists.end());
  if (lists.empty()) {
    if (!service.external_name) branch.notes.emplace_back("no Endpoints or slice of it was found");
    return branch;
  }
  branch.reported = held.str();
  if (std::ranges::none_of(lists,
                           [](const TreeNode& list) { return list.judgement.has_value(); })) {
    return branch;
  }
  for (const WantedBackend& entry : RecountFor(leading, service, builder).status) {
    wanted.Add(entry.backend, entry.ports);
  }
  TreeBuilder::Settle(branch,
                      HasManagedBackends(service) ? wanted.str() : std::string(kOtherBackends));
  return branch;
}

TreeNode ExplainBackends(TreeBuilder& builder, const model::ObjectKey& endpoints_or_slice) {
  const model::ObjectKey unit = verify::UnitOf(builder.cluster(), endpoints_or_slice);
  const auto* service =
      unit.kind == Service::kKind ? builder.cluster().Find<Service>(unit.ns, unit.name) : nullptr;
  TreeNode branch = builder.Start(endpoints_or_slice);
  const Division division(endpoints_or_slice.kind, service, builder);
  TreeNode selected;
  if (service == nullptr) {
    selected.notes.emplace_back("no Service of it was found");
  } else if (branch.judgement) {
    selected = Selected(builder, *service, endpoints_or_slice, division);
  }
  division.Fill(branch, endpoints_or_slice, explain::DoubtBelow(selected));
  branch.children = std::move(selected.children);
  std::ranges::move(selected.notes, std::back_inserter(branch.notes));
  return branch;
}

}  // namespace truestatus::kinds
