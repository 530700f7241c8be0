#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "explain/tree_builder.h"
#include "kinds/describe.h"
#include "kinds/service/service.h"
#include "verify/chain.h"

namespace truestatus::kinds {
namespace {

using model::Kind;

// Counts a pod once, however many ports and address families it is listed under.
class BackendTally {
 public:
  // A Service that has ports sends nothing to a backend that has none.
  explicit BackendTally(const Service* service = nullptr)
      : needs_port_(service != nullptr && !service->ports.empty()) {}

  void Add(const Backend& backend, std::span<const model::Port> ports) {
    State& state = states_[(backend.pod_name.empty() ? backend.ip : backend.pod_name).str()];
    if (needs_port_ && ports.empty()) return;
    state = std::max(state, backend.ready ? State::kReady : State::kNotReady);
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

  bool Holds(const model::Symbol& pod) const { return states_.contains(pod.str()); }

  std::string str() const {
    if (states_.empty()) return "no backends";
    const auto count = [&](State state) {
      return std::ranges::count(states_, state, [](const auto& entry) { return entry.second; });
    };
    const auto portless = count(State::kNoPort);
    if (portless == std::ssize(states_)) return Count(portless, "backend") + " with no port";
    return fmt::format("{}/{} backends ready", count(State::kReady), states_.size());
  }

 private:
  enum class State : uint8_t { kNoPort, kNotReady, kReady };

  bool needs_port_;
  std::map<std::string, State> states_;
};

// Which of a Service's pods concern one list: all but those that only its other slices hold.
class Division {
 public:
  // A key with no name stands for all the lists of its kind.
  Division(const model::ObjectKey& key, const Service& service, const model::Cluster& cluster) {
    if (key.kind != EndpointSlice::kKind || key.name.empty()) return;
    for (const auto* slice : cluster.Naming<EndpointSlice>(service.meta.ns, service.meta.name)) {
      (slice->meta.name == key.name ? here_ : elsewhere_).Add(slice->group);
    }
  }

  bool Concerns(const model::Pod& pod) const {
    return here_.Holds(pod.meta.name) || !elsewhere_.Holds(pod.meta.name);
  }

 private:
  BackendTally here_;
  BackendTally elsewhere_;
};

const BackendRecount& RecountFor(Kind kind, const Service& service, const TreeBuilder& builder) {
  return kind == Endpoints::kKind ? Derived<RecountEndpoints>(service, builder.facts())
                                  : Derived<RecountSlices>(service, builder.facts());
}

// What `key` should hold. Which slice gets a backend that all of them lack is not ours to say.
BackendTally Wanted(const model::ObjectKey& key, const Service& service,
                    const TreeBuilder& builder) {
  BackendTally wanted(&service);
  const Division division(key, service, builder.cluster());
  for (const WantedBackend& entry : RecountFor(key.kind, service, builder).status) {
    if (division.Concerns(*entry.pod)) wanted.Add(entry.backend, entry.ports);
  }
  return wanted;
}

// Stands for `actual` where a list is wrong, but no selector says what would be right.
constexpr std::string_view kOtherBackends = "other backends";

// `pods` holds the branches of the pods below it. Their findings make its count untrue.
void FillBackends(TreeBuilder& builder, TreeNode& branch, const model::ObjectKey& key,
                  const Service* service, std::vector<TreeNode> pods) {
  BackendTally held(service);
  held.Add(builder.cluster(), key);
  branch.reported = builder.cluster().FindMeta(key) != nullptr ? held.str() : "does not exist";
  if (!branch.judgement) {
    branch.remark = "not judged";
    return;
  }
  branch.children = std::move(pods);
  const bool managed = service != nullptr && HasManagedBackends(*service);
  TreeBuilder::Settle(branch,
                      managed ? Wanted(key, *service, builder).str() : std::string(kOtherBackends));
}

bool HasNamedPort(const model::Pod& pod, const ServicePort& wanted) {
  return std::ranges::any_of(pod.spec->containers, [&](const model::ContainerSpec& container) {
    return std::ranges::any_of(container.named_ports, [&](const model::Port& port) {
      return port.name == wanted.target_name && port.protocol == wanted.protocol;
    });
  });
}

void NoteUnmatchedPorts(TreeNode& branch, const Service& service,
                        std::span<const status::Share> pods) {
  for (const ServicePort& port : service.ports) {
    if (port.target_name.empty()) continue;
    const auto lacking = std::ranges::count_if(
        pods, [&](const status::Share& share) { return !HasNamedPort(*share.pod, port); });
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
TreeNode Selected(TreeBuilder& builder, const Service& service, const model::ObjectKey& key) {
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
    NoteUnmatchedPorts(branch, service, pods);
    if (service.publish_not_ready) {
      branch.notes.emplace_back("publishNotReadyAddresses: pods get traffic, ready or not");
    }
    const Division division(key, service, builder.cluster());
    std::erase_if(pods, [&](const status::Share& share) { return !division.Concerns(*share.pod); });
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
  TreeNode branch = Selected(builder, service, {leading});
  branch.label = model::KeyOf(service).str();
  BackendTally held(&service);
  BackendTally wanted(&service);
  std::vector<TreeNode> lists;
  for (const model::ObjectKey& key : ListsOf(builder, service)) {
    TreeNode& list = lists.emplace_back(builder.Start(key));
    FillBackends(builder, list, key, &service, branch.children);
    list.children.clear();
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
  TreeNode selected;
  if (service == nullptr) {
    selected.notes.emplace_back("no Service of it was found");
  } else if (branch.judgement) {
    selected = Selected(builder, *service, endpoints_or_slice);
  }
  FillBackends(builder, branch, endpoints_or_slice, service, std::move(selected.children));
  std::ranges::move(selected.notes, std::back_inserter(branch.notes));
  return branch;
}

}  // namespace truestatus::kinds
