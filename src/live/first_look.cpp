#include "live/first_look.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/parallel.h"
#include "kinds/volume/storage_class.h"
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

// Whether it picks some objects, and all that is below them is known by its edges.
bool IsNarrow(const verify::Scope& scope) {
  return (scope.selector || !scope.targets.empty()) &&
         std::ranges::all_of(scope.targets, [&](const verify::Target& target) {
           return target.kind->namespaced && !target.kind->custom &&
                  (scope.selector || !target.name.empty());
         });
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

// The statuses that people read come first.
int SpotCheckRank(const model::Cluster& cluster, const ObjectKey& key) {
  if (verify::HopOf(key.kind) <= verify::HopOf(model::Pod::kKind)) return 2;
  const bool owned = static_cast<bool>(cluster.FindMeta(key)->owner);
  if (owned && cluster.table(key.kind).ScaleOf(key) == 0) return 3;
  return !owned && model::OwnsOthers(key.kind) ? 0 : 1;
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

Lister::Lister(Reader& reader, const verify::Scope& scope, bool whole)
    : reader_(reader),
      scope_(scope),
      discovery_(reader.client()),
      focus_(scope, Focus::Reading::kLists) {
  if (whole || !IsNarrow(scope)) focus_.Widen();
}

Result<> Lister::TakeFirstLook() {
  const Result<std::string> version = reader_.client().Version();
  if (!version && version.error().code != ErrorCode::kForbidden) return Fail(version.error());
  model::Cluster& cluster = reader_.cluster();
  cluster.server_version = version.value_or("");

  for (const Kind kind : discovery_.Served(verify::KindsNeeded(scope_))) {
    std::set<std::string> namespaces;
    for (const std::string& ns : NamespacesOf(scope_)) namespaces.insert(CollectionOf(kind, ns).ns);
    for (const std::string& ns : namespaces) attempts_.push_back({{kind, ns}});
  }
  // The longest list starts first, and the rest run beside it.
  std::stable_partition(attempts_.begin(), attempts_.end(),
                        [](const Attempt& one) { return one.listing.kind == model::Pod::kKind; });
  do {
    RETURN_IF_ERROR(ListFocus());
  } while (focus_.Advance(cluster));
  RETURN_IF_ERROR(RequireSomeList());
  for (const std::string& ns : NamespacesOf(scope_)) {
    if (cluster.In<model::Pod>(Symbol(ns)).empty())
      RETURN_IF_ERROR(RequireNamespace(reader_.client(), ns));
  }
  RETURN_IF_ERROR(RequireTargets());
  RETURN_IF_ERROR(ListOwners());
  RETURN_IF_ERROR(Follow());
  ReadNamespaces();
  return SpotCheck(reader_, scope_);
}

Result<> Lister::Follow() {
  while (focus_.Advance(reader_.cluster())) RETURN_IF_ERROR(CatchUp());
  return {};
}

Result<bool> Lister::WidenFor(const verify::Report& report) {
  if (focus_.wide()) return false;
  const bool lacks_events =
      std::ranges::count(report.gaps, model::Event::kInfo.name, &model::Gap::kind) > 0;
  if (lacks_events || !reader_.mislisted().empty()) focus_.Widen();
  focus_.Heed(report, reader_.cluster());
  if (focus_.wide()) RETURN_IF_ERROR(CatchUp());
  return focus_.wide();
}

void Lister::ListBlockers(const std::string& ns) {
  with_blockers_.insert(ns);
  model::Cluster& cluster = reader_.cluster();
  const auto list = [&](Kind kind) {
    const std::string where = CollectionOf(kind, ns).ns;
    const bool held =
        kind != model::Event::kKind && cluster.coverage.Of(kind, where) == model::Extent::kProven;
    const auto parts = focus_.wide() ? focus_.ListsOf(kind, where) : TakeDue({kind, where});
    if (held || parts.empty()) return;
    if (InParallel(parts.size(), kListsAtOnce, [&](size_t i) { return reader_.List(parts[i]); }))
      cluster.coverage.Listed(kind, where, model::Extent::kProven);
  };
  list(model::ResourceQuota::kKind);
  list(model::Event::kKind);
  if (focus_.wide() &&
      std::ranges::any_of(cluster.In<model::Pod>(Symbol(ns)), [](const model::Pod* pod) {
        return pod->phase == model::Phase::kPending && !pod->claims.empty();
      })) {
    for (const Kind kind : {model::PersistentVolumeClaim::kKind, model::PersistentVolume::kKind,
                            model::VolumeAttachment::kKind})
      list(kind);
  }
  if (focus_.wide() &&
      std::ranges::any_of(cluster.All<model::PersistentVolumeClaim>(),
                          [](const auto* claim) { return claim->phase == "Pending"; })) {
    list(kinds::StorageClass::kKind);
  }
}

std::vector<verify::Listing> Lister::TakeDue(const verify::Listing& whole) {
  std::vector<verify::Listing> parts = focus_.ListsOf(whole.kind, whole.ns);
  std::erase_if(parts, [&](const auto& part) { return std::ranges::count(done_, part) > 0; });
  done_.insert(done_.end(), parts.begin(), parts.end());
  return parts;
}

Result<> Lister::ListFocus() {
  std::vector<std::vector<verify::Listing>> due;
  std::set<Kind> narrowed;
  for (const auto& [whole, refusal] : attempts_) {
    if (focus_.ListsOf(whole.kind, whole.ns) != std::vector{whole}) narrowed.insert(whole.kind);
    due.push_back(refusal ? std::vector<verify::Listing>() : TakeDue(whole));
  }
  model::Coverage& coverage = reader_.cluster().coverage;
  for (const Kind kind : narrowed) coverage.Narrowed(kind);
  RETURN_IF_ERROR(InParallel(attempts_.size(), kListsAtOnce, [&](size_t i) -> Result<> {
    Result<> listed = Read(due[i]);
    if (listed || !IsGap(attempts_[i].listing.kind, listed.error())) return listed;
    attempts_[i].refusal = listed.error();
    return {};
  }));
  for (const auto& [whole, refusal] : attempts_) {
    if (!narrowed.contains(whole.kind)) coverage.Widened(whole.kind);
    NoteCoverage(coverage, whole.kind, whole.ns, refusal);
  }
  return {};
}

// A list shows whether the kind may be listed at all, as its coverage is to say. After that a GET
// is quicker, since a list waits for a cache.
Result<> Lister::Read(std::span<const verify::Listing> parts) {
  std::vector<ObjectKey> keys;
  for (const verify::Listing& part : parts) {
    if (&part == parts.data() || part.name.empty() || (part.kind->namespaced && part.ns.empty())) {
      RETURN_IF_ERROR(reader_.List(part));
    } else {
      keys.push_back({part.kind, Symbol(part.ns), Symbol(part.name)});
    }
  }
  const Result<std::vector<ObjectKey>> forbidden = reader_.Get(keys);
  RETURN_IF_ERROR(forbidden);
  return InParallel(forbidden->size(), kListsAtOnce, [&](size_t i) {
    const ObjectKey& key = (*forbidden)[i];
    return reader_.List({key.kind, key.ns.str(), std::nullopt, key.name.str()});
  });
}

Result<> Lister::CatchUp() {
  RETURN_IF_ERROR(ListFocus());
  RETURN_IF_ERROR(ListOwners());
  for (const std::string& ns : std::set(with_blockers_)) ListBlockers(ns);
  return {};
}

// Lists the kinds that own what was read, and then those that own them.
Result<> Lister::ListOwners() {
  constexpr int kMostOwnersAbove = 4;
  const model::Cluster& cluster = reader_.cluster();
  const bool everywhere = NamespacesOf(scope_).contains("");
  for (int height = 0; height < kMostOwnersAbove; ++height) {
    std::set<std::pair<Kind, std::string>> wanted;
    for (const auto& [owner, ns] : UnreadOwners(cluster, scope_)) {
      const Result<Kind> kind = discovery_.KindNamed(owner.kind.view(), owner.api_version.view());
      if (!kind) continue;
      const std::string where = everywhere || !(*kind)->namespaced ? "" : ns;
      if (!cluster.coverage.entries(*kind).contains(where)) wanted.emplace(*kind, where);
    }
    if (wanted.empty()) break;
    for (const auto& [kind, ns] : wanted) attempts_.push_back({{kind, ns}});
    RETURN_IF_ERROR(ListFocus());
  }
  return {};
}

// Fails if none of the kinds that were asked about could be listed.
Result<> Lister::RequireSomeList() const {
  std::optional<Error> refusal;
  for (const Attempt& attempt : attempts_) {
    const model::KindInfo& info = *attempt.listing.kind;
    const bool asked =
        scope_.targets.empty()
            ? info.judged && info.namespaced
            : std::ranges::count(scope_.targets, attempt.listing.kind, &verify::Target::kind) > 0;
    if (!asked) continue;
    if (!attempt.refusal) return {};
    if (!refusal) refusal = attempt.refusal;
  }
  if (!refusal) return {};
  if (refusal->code == ErrorCode::kForbidden && scope_.ns.empty()) {
    refusal->next_step = "name a namespace that you may read with -n, or pick another --context";
  }
  return Fail(*refusal);
}

Result<> Lister::RequireObject(const ObjectKey& key) {
  const model::Cluster& cluster = reader_.cluster();
  if (cluster.FindMeta(key) != nullptr) return {};
  for (const auto& [listing, refusal] : attempts_) {
    if (refusal && listing.kind == key.kind && listing.Covers({.ns = key.ns})) {
      if (key.kind->optional) return {};  // A manifest may name it beside what the role can read.
      return Fail(*refusal);
    }
  }
  RETURN_IF_ERROR(reader_.Get({&key, 1}));
  if (cluster.FindMeta(key) != nullptr) return {};
  std::vector<std::string> names;
  cluster.ForEachMeta(key.kind, [&](const model::Meta& meta) {
    if (meta.ns == key.ns) names.push_back(meta.name.str());
  });
  const std::string where = key.ns.empty() ? "the cluster" : "namespace " + key.ns.str();
  return Fail(NoSuch("cannot check " + key.str(), "it is not found in " + where, key.name.view(),
                     names, "check the name, -n and --context"));
}

Result<> Lister::RequireTargets() {
  for (const verify::Target& target : scope_.targets) {
    if (target.name.empty()) continue;
    ObjectKey key{target.kind, {}, Symbol(target.name)};
    if (key.kind->namespaced) key.ns = Symbol(target.ns.empty() ? scope_.ns : target.ns);
    if (key.ns.empty()) {  // Any namespace will do.
      reader_.cluster().ForEachMeta(key.kind, [&](const model::Meta& meta) {
        if (meta.name == key.name) key.ns = meta.ns;
      });
    }
    RETURN_IF_ERROR(RequireObject(key));
  }
  return {};
}

// A rule that needs one says when it is missing, so a failure here is no gap. Whoever may not read
// the first of many will hardly get the rest.
void Lister::ReadNamespaces() {
  const std::vector<ObjectKey> namespaces = NamespacesBehind(reader_.cluster());
  const size_t tried = std::min(namespaces.size(), kListsAtOnce);
  const auto forbidden = reader_.Get(std::span(namespaces).first(tried));
  if (forbidden && forbidden->size() < tried)
    std::ignore = reader_.Get(std::span(namespaces).subspan(tried));
}

}  // namespace truestatus::live
