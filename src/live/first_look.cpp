#include "live/first_look.h"

#include <algorithm>
#include <array>
#include <map>

#include "live/discovery.h"
#include "live/parallel.h"
#include "live/resources.h"
#include "model/descriptor.h"
#include "model/volume.h"
#include "verify/chain.h"
#include "verify/edges.h"

namespace truestatus::live {
namespace {

using model::Kind;
using model::ObjectKey;
using model::Symbol;

constexpr size_t kListsAtOnce = 4;
constexpr size_t kSpotChecks = 96;
constexpr int kFirstMinorToListFromCache = 31;

struct Attempt {
  verify::Listing listing;
  std::optional<Error> refusal;
};

std::vector<Attempt> PlanLists(const verify::Scope& scope, Discovery& discovery) {
  std::vector<Attempt> attempts;
  for (const Kind kind : discovery.Served(verify::KindsNeeded(scope))) {
    std::set<std::string> namespaces;
    for (const std::string& ns : NamespacesOf(scope)) namespaces.insert(CollectionOf(kind, ns).ns);
    for (const std::string& ns : namespaces) attempts.push_back({{kind, ns}});
  }
  // The longest list starts first, and the rest run beside it.
  std::stable_partition(attempts.begin(), attempts.end(),
                        [](const Attempt& one) { return one.listing.kind == model::Pod::kKind; });
  return attempts;
}

Result<> RunLists(Reader& reader, std::vector<Attempt>& attempts) {
  RETURN_IF_ERROR(InParallel(attempts.size(), kListsAtOnce, [&](size_t i) -> Result<> {
    Result<> listed = reader.List(attempts[i].listing);
    if (listed || !IsGap(attempts[i].listing.kind, listed.error())) return listed;
    attempts[i].refusal = listed.error();
    return {};
  }));
  model::Coverage& coverage = reader.cluster().coverage;
  for (const auto& [listing, refusal] : attempts) {
    if (refusal) {
      const std::optional<std::string> reason = GapReason(*refusal);
      coverage.Failed(listing.kind, listing.ns, reason.value_or("failed"),
                      reason ? "" : refusal->cause);
    } else {
      coverage.Listed(listing.kind, listing.ns, model::Extent::kProven);
    }
  }
  return {};
}

// The references to custom owners that have not been read, each with its child's namespace. There
// is one for each kind and namespace.
std::vector<std::pair<model::Reference, std::string>> UnreadOwners(const model::Cluster& cluster,
                                                                   const verify::Scope& scope) {
  std::map<std::array<uint32_t, 3>, std::pair<model::Reference, std::string>> owners;
  const auto add = [&](const model::Meta& meta) {
    const model::Reference& owner = meta.owner;
    if (owner)
      owners.try_emplace({owner.api_version.id(), owner.kind.id(), meta.ns.id()}, owner,
                         meta.ns.view());
  };
  // What a custom resource owns may be another, which shows only as the owner of something else.
  const auto is_custom = [](const verify::Target& target) { return target.kind->custom; };
  if (scope.targets.empty() || std::ranges::any_of(scope.targets, is_custom)) {
    for (const Kind kind : model::AllKinds()) cluster.ForEachMeta(kind, add);
  }
  std::vector<std::pair<model::Reference, std::string>> unread;
  for (auto& [id, owner] : owners) {
    const bool core = owner.first.api_version.view().find('/') == std::string_view::npos;
    if (!core && !owner.first.known_kind()) unread.push_back(std::move(owner));
  }
  return unread;
}

// Lists the kinds that own what was read, and then those that own them.
Result<> ListOwners(Reader& reader, const verify::Scope& scope, Discovery& discovery) {
  constexpr int kMostOwnersAbove = 4;
  const model::Cluster& cluster = reader.cluster();
  const bool everywhere = NamespacesOf(scope).contains("");
  for (int height = 0; height < kMostOwnersAbove; ++height) {
    std::set<std::pair<Kind, std::string>> wanted;
    for (const auto& [owner, ns] : UnreadOwners(cluster, scope)) {
      const Result<Kind> kind = discovery.KindNamed(owner.kind.view(), owner.api_version.view());
      if (!kind) continue;
      const std::string where = everywhere || !(*kind)->namespaced ? "" : ns;
      if (!cluster.coverage.entries(*kind).contains(where)) wanted.emplace(*kind, where);
    }
    if (wanted.empty()) break;
    std::vector<Attempt> attempts;
    for (const auto& [kind, ns] : wanted) attempts.push_back({{kind, ns}});
    RETURN_IF_ERROR(RunLists(reader, attempts));
  }
  return {};
}

// Fails if none of the kinds that were asked about could be listed.
Result<> RequireSomeList(std::span<const Attempt> attempts, const verify::Scope& scope) {
  std::optional<Error> refusal;
  for (const Attempt& attempt : attempts) {
    const model::KindInfo& info = *attempt.listing.kind;
    const bool asked =
        scope.targets.empty()
            ? info.judged && info.namespaced
            : std::ranges::count(scope.targets, attempt.listing.kind, &verify::Target::kind) > 0;
    if (!asked) continue;
    if (!attempt.refusal) return {};
    if (!refusal) refusal = attempt.refusal;
  }
  if (!refusal) return {};
  if (refusal->code == ErrorCode::kForbidden && scope.ns.empty()) {
    refusal->next_step = "name a namespace that you may read with -n, or pick another --context";
  }
  return Fail(*refusal);
}

Result<> RequireObject(Reader& reader, const ObjectKey& key, std::span<const Attempt> attempts) {
  if (reader.cluster().FindMeta(key) != nullptr) return {};
  for (const auto& [listing, refusal] : attempts) {
    if (refusal && listing.kind == key.kind && listing.Covers({.ns = key.ns})) {
      if (key.kind->optional) return {};  // A manifest may name it beside what the role can read.
      return Fail(*refusal);
    }
  }
  RETURN_IF_ERROR(reader.Get({&key, 1}));
  if (reader.cluster().FindMeta(key) != nullptr) return {};
  std::vector<std::string> names;
  reader.cluster().ForEachMeta(key.kind, [&](const model::Meta& meta) {
    if (meta.ns == key.ns) names.push_back(meta.name.str());
  });
  const std::string where = key.ns.empty() ? "the cluster" : "namespace " + key.ns.str();
  return Fail(NoSuch("cannot check " + key.str(), "it is not found in " + where, key.name.view(),
                     names, "check the name, -n and --context"));
}

Result<> RequireTargets(Reader& reader, const verify::Scope& scope,
                        std::span<const Attempt> attempts) {
  const model::Cluster& cluster = reader.cluster();
  for (const verify::Target& target : scope.targets) {
    if (target.name.empty()) continue;
    ObjectKey key{target.kind, {}, Symbol(target.name)};
    if (key.kind->namespaced) key.ns = Symbol(target.ns.empty() ? scope.ns : target.ns);
    if (key.ns.empty()) {  // Any namespace will do.
      cluster.ForEachMeta(key.kind, [&](const model::Meta& meta) {
        if (meta.name == key.name) key.ns = meta.ns;
      });
    }
    RETURN_IF_ERROR(RequireObject(reader, key, attempts));
  }
  return {};
}

// The statuses that people read come first.
int SpotCheckRank(const model::Cluster& cluster, const ObjectKey& key) {
  if (verify::HopOf(key.kind) <= verify::HopOf(model::Pod::kKind)) return 2;
  const bool owned = static_cast<bool>(cluster.FindMeta(key)->owner);
  if (owned && cluster.table(key.kind).ScaleOf(key) == 0) return 3;
  const auto& edges = model::DescriptorOf(key.kind).edges;
  return !owned && std::ranges::count(edges, model::Relation::kOwns, &model::Edge::relation) > 0
             ? 0
             : 1;
}

// A cache with a hole lists a state in which all agrees, and no form of list gets past it on
// Kubernetes 1.34. Only a GET does, so a bounded number of objects are read that way.
Result<> SpotCheck(Reader& reader, const verify::Scope& scope) {
  const model::Cluster& cluster = reader.cluster();
  const int minor = model::MinorVersion(cluster.server_version).value_or(0);
  if (minor < kFirstMinorToListFromCache) return {};
  std::vector<ObjectKey> keys = verify::UnitsIn(cluster, scope);
  std::erase_if(keys, [&](const ObjectKey& key) {
    return cluster.FindMeta(key) == nullptr || (key.kind->custom && !key.kind->counted);
  });
  if (keys.size() > kSpotChecks) {
    std::ranges::nth_element(keys, keys.begin() + kSpotChecks, {},
                             [&](const ObjectKey& key) { return SpotCheckRank(cluster, key); });
    keys.resize(kSpotChecks);
  }
  for (const ObjectKey& unit : std::vector(keys)) {
    std::ranges::copy_if(
        verify::ObjectsOf(cluster, unit), std::back_inserter(keys),
        [&](const ObjectKey& part) { return part != unit && cluster.FindMeta(part) != nullptr; });
  }
  keys.resize(std::min(keys.size(), kSpotChecks));
  RETURN_IF_ERROR(reader.Get(keys));
  return {};
}

}  // namespace

std::set<std::string> NamespacesOf(const verify::Scope& scope) {
  std::set<std::string> namespaces;
  for (const verify::Target& target : scope.targets) {
    if (target.kind == model::Namespace::kKind) {
      namespaces.insert(target.name);
    } else if (!target.kind->namespaced && target.kind != model::Node::kKind) {
      namespaces.emplace();  // A volume's claim and an APIService's Service may be anywhere.
    } else {
      namespaces.insert(target.ns.empty() ? scope.ns : target.ns);
    }
  }
  if (namespaces.empty()) return {scope.ns};
  return namespaces.contains("") ? std::set<std::string>{""} : namespaces;
}

std::vector<ObjectKey> NamespacesBehind(const model::Cluster& cluster) {
  if (cluster.coverage.Of(model::Namespace::kKind, "") == model::Extent::kProven) return {};
  std::set<ObjectKey> namespaces;
  for (const verify::IncomingEdge& incoming : verify::EdgesInto(model::Namespace::kKind)) {
    cluster.ForEachMeta(incoming.from, [&](const model::Meta& meta) {
      namespaces.insert({model::Namespace::kKind, {}, meta.ns});
    });
  }
  return {namespaces.begin(), namespaces.end()};
}

Result<> TakeFirstLook(Reader& reader, const verify::Scope& scope) {
  const Result<std::string> version = reader.client().Version();
  if (!version && version.error().code != ErrorCode::kForbidden) return Fail(version.error());
  reader.cluster().server_version = version.value_or("");

  Discovery discovery(reader.client());
  std::vector<Attempt> attempts = PlanLists(scope, discovery);
  RETURN_IF_ERROR(RunLists(reader, attempts));
  RETURN_IF_ERROR(RequireSomeList(attempts, scope));
  for (const std::string& ns : NamespacesOf(scope)) {
    if (reader.cluster().In<model::Pod>(Symbol(ns)).empty()) {
      RETURN_IF_ERROR(RequireNamespace(reader.client(), ns));
    }
  }
  RETURN_IF_ERROR(RequireTargets(reader, scope, attempts));
  RETURN_IF_ERROR(ListOwners(reader, scope, discovery));
  // A rule that needs one says when it is missing, so a failure here is no gap. Whoever may not
  // read the first of many will hardly get the rest.
  const std::vector<ObjectKey> namespaces = NamespacesBehind(reader.cluster());
  const size_t tried = std::min(namespaces.size(), kListsAtOnce);
  const auto forbidden = reader.Get(std::span(namespaces).first(tried));
  if (forbidden && forbidden->size() < tried)
    std::ignore = reader.Get(std::span(namespaces).subspan(tried));
  return SpotCheck(reader, scope);
}

void ListBlockers(Reader& reader, const std::string& ns) {
  model::Cluster& cluster = reader.cluster();
  const auto list = [&](Kind kind) {
    const std::string where = CollectionOf(kind, ns).ns;
    const bool held =
        kind != model::Event::kKind && cluster.coverage.Of(kind, where) == model::Extent::kProven;
    if (!held && reader.List({kind, where}))
      cluster.coverage.Listed(kind, where, model::Extent::kProven);
  };
  list(model::ResourceQuota::kKind);
  list(model::Event::kKind);
  if (std::ranges::any_of(cluster.In<model::Pod>(Symbol(ns)), [](const model::Pod* pod) {
        return pod->phase == model::Phase::kPending && !pod->claims.empty();
      })) {
    for (const Kind kind : {model::PersistentVolumeClaim::kKind, model::PersistentVolume::kKind,
                            model::VolumeAttachment::kKind})
      list(kind);
  }
}

}  // namespace truestatus::live
