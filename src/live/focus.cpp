#include "live/focus.h"

#include <algorithm>
#include <utility>

#include "kinds/cron_job/cron_job.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/job/job.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "kinds/volume/storage_class.h"
#include "model/selector_syntax.h"
#include "model/selector_union.h"
#include "model/volume.h"
#include "status/refusal.h"
#include "verify/edges.h"

namespace truestatus::live {
namespace {

using model::Kind;
using model::ObjectKey;
using model::Relation;
using model::Role;

constexpr size_t kMostSelectors = 4;
// Each time that a selector grows, all that it matches is read again.
constexpr size_t kMostGrowths = 4;
// A disagreement that is younger is most likely a controller at work.
constexpr Seconds kWorthADoubt{5};

// With more, one list of them all is the better bargain.
size_t MostNames(Kind kind) {
  if (kind == model::Node::kKind || kind == model::Lease::kKind) return 32;
  // No cache holds Events, so for each name etcd reads all of the namespace's.
  return kind == model::Event::kKind ? 8 : 4;
}

// Where the kind is refused, one refusal is cheaper than one for each name.
verify::Listing ByName(const model::Cluster& cluster, const ObjectKey& key) {
  const bool refused = cluster.coverage.GapIn(key.kind, key.ns.view()).reason == "forbidden";
  return {key.kind, key.ns.str(), std::nullopt, refused ? "" : key.name.str()};
}

// A workload's pods are its evidence, and its Events tell only why one is missing or left over.
bool MayBeRefused(const model::Cluster& cluster, const ObjectKey& key, const model::Meta& meta) {
  if (key.kind == kinds::CronJob::kKind || key.kind == kinds::DaemonSet::kKind) return true;
  if (key.kind == kinds::Job::kKind)
    return kinds::FinalCondition(*cluster.Find<kinds::Job>(key.ns, key.name)) == nullptr;
  const std::optional<int32_t> scale = cluster.table(key.kind).ScaleOf(key);
  return scale && key.kind != kinds::Deployment::kKind &&
         *scale != std::ranges::count_if(cluster.OwnedBy<model::Pod>(meta), &model::Pod::active);
}

bool IsRefusedByQuota(const model::Cluster& cluster, const ObjectKey& key,
                      const model::Meta& meta) {
  std::span<const model::Condition> conditions;
  if (key.kind == kinds::ReplicaSet::kKind)
    conditions = cluster.Find<kinds::ReplicaSet>(key.ns, key.name)->conditions;
  const auto found = status::FindCreateRefusal(meta, conditions, {.cluster = cluster});
  return found && found->by_quota();
}

bool IsAboutToGetPods(const model::Cluster& cluster, const kinds::Service& service) {
  const auto any = [&](const auto& workloads, const auto& wanted) {
    return std::ranges::any_of(workloads, [&](const auto* one) {
      return wanted(*one) > 0 && service.selector.Matches(one->pod_template.labels);
    });
  };
  const auto replicas = [](const auto& workload) { return workload.replicas; };
  const model::Symbol& ns = service.meta.ns;
  return any(cluster.In<kinds::Deployment>(ns), replicas) ||
         any(cluster.In<kinds::StatefulSet>(ns), replicas) ||
         any(cluster.In<kinds::DaemonSet>(ns), [](const auto& set) { return set.status.desired; });
}

}  // namespace

bool Focus::Advance(const model::Cluster& cluster) {
  if (wide_) return false;
  ++round_;
  grew_ = false;
  units_.clear();
  named_.clear();
  for (const verify::Target& target : scope_.targets) VisitTarget(cluster, target);
  for (const Kind kind : model::AllKinds()) {
    if (scope_.targets.empty() && kind->judged && kind->namespaced) VisitTarget(cluster, {kind});
  }
  // What is absent tells something only now that the edges have been read.
  if (grew_) return true;
  for (const ObjectKey& unit : units_) AddWhatExplains(cluster, unit);
  for (const ObjectKey& key : named_) {
    // Whether Endpoints should exist turns on whether others do, and a name may be misspelt.
    const bool missed = key.kind->namespaced && key.kind != model::Lease::kKind;
    if (missed && !watches() && cluster.FindMeta(key) == nullptr) Add({key.kind, key.ns.str()});
  }
  return grew_ || wide_;
}

bool Focus::Heed(const verify::Report& report, const model::Cluster& cluster) {
  const auto doubts = [&](const verify::Finding& finding) {
    return units_.contains(verify::UnitOf(cluster, finding.object.key)) &&
           (finding.verdict > verify::Verdict::kSettling ||
            finding.since.value_or(report.now) + kWorthADoubt <= report.now);
  };
  // Any new pod would show that a controller manager works without its Lease.
  const bool stopped = report.Find(verify::CauseKind::kControllerManagerStopped) != nullptr;
  return (stopped || std::ranges::any_of(report.findings, doubts)) && !std::exchange(wide_, true);
}

std::vector<verify::Listing> Focus::ListsOf(Kind kind, const std::string& ns) const {
  // Quotas are few, and any of them may refuse. A custom resource may own anything.
  if (wide_ || kind == model::ResourceQuota::kKind || kind->custom) return {{kind, ns}};
  const auto found = parts_.find({kind, ns});
  if (found == parts_.end()) return {};
  const Part& part = found->second;
  if (part.whole) return {{kind, ns}};
  std::vector<verify::Listing> lists;
  for (const model::Selector& selector : part.selectors) lists.push_back({kind, ns, selector});
  for (const std::string& name : part.names) lists.push_back({kind, ns, std::nullopt, name});
  return lists;
}

void Focus::VisitTarget(const model::Cluster& cluster, const verify::Target& target) {
  const Kind kind = target.kind;
  const verify::Listing picked{kind, target.ns.empty() && kind->namespaced ? scope_.ns : target.ns,
                               target.name.empty() ? scope_.selector : std::nullopt, target.name};
  Add(picked);
  if (!kind->namespaced && !kind->custom) return;  // Nothing below it is watched.
  const auto visit = [&](const model::Meta& meta) {
    if (!picked.Covers(meta)) return;
    const ObjectKey key{kind, meta.ns, meta.name};
    const ObjectKey unit = verify::UnitOf(cluster, key);
    if (unit != key) AddObject(cluster, unit);
    Visit(cluster, unit);
  };
  if (picked.name.empty() || picked.ns.empty()) return cluster.ForEachMeta(kind, visit);
  const ObjectKey key{kind, model::Symbol(picked.ns), model::Symbol(picked.name)};
  named_.insert(key);
  if (const model::Meta* meta = cluster.FindMeta(key)) visit(*meta);
}

void Focus::Visit(const model::Cluster& cluster, const ObjectKey& key) {
  if (!units_.insert(key).second) return;
  for (const verify::Listing& listing : verify::ListingsBehind(cluster, key)) Add(listing);
  const model::Selector* selector = cluster.table(key.kind).SelectorOf(key);
  for (const model::Edge& edge : model::DescriptorOf(key.kind).edges) {
    // A pod that a Service lists, and should not, is a disagreement whatever else is true of it.
    const bool looked_up = edge.relation == Relation::kOwnLookup && edge.role == Role::kFact &&
                           (selector == nullptr || selector->absent);
    if (edge.relation == Relation::kNames || edge.relation == Relation::kNamesake || looked_up) {
      for (const ObjectKey& named : verify::Down(cluster, key, edge)) AddObject(cluster, named);
    } else if (edge.relation == Relation::kNamedBy && edge.label.empty()) {
      Add({edge.to, key.ns.str()});
    } else if (edge.relation == Relation::kOwnsSelected && selector != nullptr) {
      AddOwnersOfSelected(cluster, key, edge.to);
      Add({key.kind, key.ns.str()});  // Another budget may select the same pods.
    }
    if (edge.role != Role::kChild) continue;
    for (const ObjectKey& child : verify::Down(cluster, key, edge)) Visit(cluster, child);
  }
}

// Unlike verify::Down, it goes by references to owners that have not been read.
void Focus::AddOwnersOfSelected(const model::Cluster& cluster, const ObjectKey& key, Kind kind) {
  const model::Selector& selector = *cluster.table(key.kind).SelectorOf(key);
  for (const model::Pod* pod : cluster.PodsMatching(key.ns, selector)) {
    const std::optional<ObjectKey> owner = cluster.OwnerOf(pod->meta);
    for (const model::Meta* child : {&pod->meta, owner ? cluster.FindMeta(*owner) : nullptr}) {
      if (child != nullptr && child->owner.known_kind() == kind)
        AddObject(cluster, {kind, key.ns, child->owner.name});
    }
  }
}

// What is no edge, since it is asked only of an object that is unwell.
void Focus::AddWhatExplains(const model::Cluster& cluster, const ObjectKey& key) {
  const model::Meta* meta = cluster.FindMeta(key);
  if (meta == nullptr || key.kind->custom || key.kind == model::ResourceQuota::kKind) {
    // Its tree may hold anything. So may that of the slices that a Service has left behind.
    if (!watches() && (meta != nullptr || key.kind == kinds::Service::kKind)) Widen();
  } else if (key.kind == model::Pod::kKind) {
    AddWhatExplains(cluster, *cluster.Find<model::Pod>(key.ns, key.name));
  } else if (key.kind == kinds::Service::kKind) {
    const auto& service = *cluster.Find<kinds::Service>(key.ns, key.name);
    if (service.load_balancer) AddWarningsAbout(cluster, *meta);
    // No selector finds the workloads whose template it matches.
    if (kinds::HasManagedBackends(service) &&
        std::ranges::none_of(cluster.PodsMatching(key.ns, service.selector), &model::Pod::active) &&
        !(watches() && IsAboutToGetPods(cluster, service))) {
      Widen();
    }
  } else if (key.kind == model::PersistentVolumeClaim::kKind) {
    const auto& claim = *cluster.Find<model::PersistentVolumeClaim>(key.ns, key.name);
    if (claim.phase == "Bound" && !meta->deleting()) return;
    if (!watches()) Widen();
    AddWarningsAbout(cluster, *meta);
    Add({kinds::StorageClass::kKind});
    Add({model::Pod::kKind, key.ns.str()});  // Any may use it.
  } else if (MayBeRefused(cluster, key, *meta)) {
    AddWarningsAbout(cluster, *meta);
    // Only all of them can show that its usage is false.
    if (IsRefusedByQuota(cluster, key, *meta)) Add({model::Pod::kKind, key.ns.str()});
  }
}

void Focus::AddWhatExplains(const model::Cluster& cluster, const model::Pod& pod) {
  if (!pod.ready.holds() && pod.phase != model::Phase::kSucceeded)
    AddWarningsAbout(cluster, pod.meta);
  if (pod.node.empty() && !pod.wanted_node.empty()) {
    AddObject(cluster, {model::Node::kKind, {}, pod.wanted_node});
    AddObject(cluster,
              {model::Lease::kKind, model::Symbol(model::kNodeLeaseNamespace), pod.wanted_node});
  }
  // The summary of several objects names the nodes that are down, and might have had room.
  const std::string_view verdict =
      model::FindCondition(pod.other_conditions, "PodScheduled").message.view();
  if (pod.node.empty() && verdict.find("taint") != std::string_view::npos && !watches() &&
      (scope_.selector || scope_.targets.size() > 1)) {
    Add({model::Node::kKind});
    Add({model::Lease::kKind, std::string(model::kNodeLeaseNamespace)});
  }
  // Whether it should have been tainted by now turns on the rest of its zone.
  const model::Node* node = cluster.FindNode(pod.node);
  if (node != nullptr && !node->ready.holds()) Add({model::Node::kKind});
  if (pod.phase != model::Phase::kPending || pod.claims.empty()) return;
  if (!watches()) Widen();  // Its volume may be attached to any node, for any pod.
  Add({kinds::StorageClass::kKind});
  for (const model::Symbol& claim : pod.claims) {
    const ObjectKey key{model::PersistentVolumeClaim::kKind, pod.meta.ns, claim};
    AddObject(cluster, key);
    if (const model::Meta* meta = cluster.FindMeta(key)) AddWarningsAbout(cluster, *meta);
  }
}

void Focus::AddObject(const model::Cluster& cluster, const ObjectKey& key) {
  if (key.name.empty()) return;
  named_.insert(key);
  const model::Meta* held = cluster.FindMeta(key);
  const Part& part = parts_[{key.kind, key.ns.str()}];
  const bool selected =
      held != nullptr && std::ranges::any_of(part.selectors, [&](const model::Selector& one) {
        return one.Matches(held->labels);
      });
  if (!selected) Add(ByName(cluster, key));
}

void Focus::AddWarningsAbout(const model::Cluster& cluster, const model::Meta& meta) {
  Add(ByName(cluster, {model::Event::kKind, meta.ns, meta.uid}));
}

void Focus::Add(const verify::Listing& listing) {
  AddTo(parts_[{listing.kind, ""}], listing);
  if (listing.kind->namespaced && !listing.ns.empty())
    AddTo(parts_[{listing.kind, listing.ns}], listing);
}

void Focus::AddTo(Part& part, const verify::Listing& listing) {
  if (part.whole) return;
  if (!listing.name.empty()) {
    if (!part.names.insert(listing.name).second) return;
  } else if (listing.selector) {
    const auto covers = [&](const auto& held) { return model::Covers(held, *listing.selector); };
    if (std::ranges::any_of(part.selectors, covers)) return;
    const auto kin = std::ranges::find_if(part.selectors, [&](const auto& held) {
      return model::Unite(held, *listing.selector).has_value();
    });
    if (kin == part.selectors.end()) {
      part.selectors.push_back(*listing.selector);
    } else {
      *kin = *model::Unite(*kin, *listing.selector);
    }
    part.rounds.insert(round_);
    // An empty one matches all. One that an old release let in would be refused.
    const std::string text = listing.selector->str();
    part.whole = text.empty() || !model::ParseSelector(text);
  } else {
    part.whole = true;
  }
  const size_t overlapping = part.selectors.size() + (part.names.empty() ? 0 : 1);
  part.whole = part.whole || overlapping > (watches() ? 1 : kMostSelectors) ||
               part.rounds.size() > kMostGrowths || part.names.size() > MostNames(listing.kind);
  grew_ = true;
}

}  // namespace truestatus::live
