#include "verify/edges.h"

#include <algorithm>
#include <unordered_set>

#include "model/descriptor.h"

namespace truestatus::verify {
namespace {

using model::Kind;
using model::ObjectKey;
using model::Relation;
using model::Symbol;
using Keys = std::vector<ObjectKey>;

// No chain of owners is longer, unless it is a loop.
constexpr int kMostOwners = 8;

Keys KeysOf(Kind kind, const model::Table::Metas& metas) {
  Keys keys;
  keys.reserve(metas.size());
  for (const model::Meta* meta : metas) keys.push_back({kind, meta->ns, meta->name});
  return keys;
}

Keys AllOf(const model::Cluster& cluster, Kind kind) {
  Keys keys;
  cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
    keys.push_back({kind, meta.ns, meta.name});
  });
  return keys;
}

ObjectKey KeyAt(Kind kind, const Symbol& ns, Symbol name) {
  return {kind, kind->namespaced ? ns : Symbol(), std::move(name)};
}

Keys NamedBy(const model::Cluster& cluster, const ObjectKey& namer, Kind kind,
             std::string_view ns) {
  const std::optional<model::Named> named = cluster.table(namer.kind).NamedBy(namer);
  if (!named || named->kind.value_or(kind) != kind) return {};
  if (named->name.empty() && named->ns.empty()) return {};
  return {KeyAt(kind, ns.empty() ? named->ns : Symbol(ns), Symbol(named->name))};
}

Keys Naming(const model::Cluster& cluster, Kind namers, const ObjectKey& named,
            std::string_view ns) {
  const model::Table& table = cluster.table(namers);
  Keys keys = KeysOf(namers, table.MetasNaming(ns.empty() ? named.ns : Symbol(), named.name));
  std::erase_if(keys, [&](const ObjectKey& key) {
    return table.NamedBy(key)->kind.value_or(named.kind) != named.kind;
  });
  return keys;
}

model::Table::Metas Selected(const model::Cluster& cluster, const ObjectKey& from, Kind kind) {
  const model::Selector* selector = cluster.table(from.kind).SelectorOf(from);
  return selector == nullptr ? model::Table::Metas()
                             : cluster.table(kind).MetasMatching(from.ns, *selector);
}

Keys OwnersOfSelected(const model::Cluster& cluster, const ObjectKey& from, Kind kind) {
  std::unordered_set<Symbol> seen;
  Keys owners;
  for (const model::Meta* meta : Selected(cluster, from, model::Pod::kKind)) {
    while (seen.insert(meta->owner.uid).second) {
      const std::optional<ObjectKey> owner = cluster.OwnerOf(*meta);
      if (!owner) break;
      if (owner->kind == kind) owners.push_back(*owner);
      meta = cluster.FindMeta(*owner);
    }
  }
  return owners;
}

void AddSelectingOwned(const model::Cluster& cluster, Kind selecting, Kind kind,
                       const model::Meta& owner, int height, Keys& keys) {
  for (const model::Edge& edge : model::DescriptorOf(kind).edges) {
    if (edge.relation != Relation::kOwns || height == kMostOwners) continue;
    const model::Labels* previous = nullptr;
    for (const model::Meta* child : cluster.table(edge.to).MetasOwnedBy(owner)) {
      if (edge.to != model::Pod::kKind) {
        AddSelectingOwned(cluster, selecting, edge.to, *child, height + 1, keys);
      } else if (previous == nullptr || *previous != child->labels) {
        std::ranges::move(KeysOf(selecting, cluster.table(selecting).MetasSelecting(*child)),
                          std::back_inserter(keys));
      }
      previous = &child->labels;
    }
  }
}

}  // namespace

Keys Down(const model::Cluster& cluster, const ObjectKey& from, const model::Edge& edge) {
  switch (edge.relation) {
    case Relation::kOwns: {
      const model::Meta* owner = cluster.FindMeta(from);
      return owner == nullptr ? Keys()
                              : KeysOf(edge.to, cluster.table(edge.to).MetasOwnedBy(*owner));
    }
    case Relation::kSelects:
      return KeysOf(edge.to, Selected(cluster, from, edge.to));
    case Relation::kNames:
      return NamedBy(cluster, from, edge.to, edge.ns);
    case Relation::kNamedBy:
      return Naming(cluster, edge.to, from, "");
    case Relation::kNamesake:
      return {KeyAt(edge.to, edge.ns.empty() ? from.ns : Symbol(edge.ns), from.name)};
    case Relation::kItsNamespace:
      return {{edge.to, {}, from.ns}};
    case Relation::kAll:
      return AllOf(cluster, edge.to);
    case Relation::kNeighbours:
      return edge.applies(cluster, from, edge.to)
                 ? KeysOf(edge.to, cluster.table(edge.to).MetasIn(from.ns))
                 : Keys();
    case Relation::kOwnsSelected:
      return OwnersOfSelected(cluster, from, edge.to);
    case Relation::kOwnLookup:
      return edge.down(cluster, from);
  }
  return {};
}

std::span<const IncomingEdge> EdgesInto(Kind kind) { return model::DescriptorOf(kind).incoming; }

Keys AllOwnedBy(const model::Cluster& cluster, const ObjectKey& owner) {
  Keys owned;
  const model::Meta* meta = cluster.FindMeta(owner);
  for (const Kind kind : model::AllKinds()) {
    if (meta != nullptr && kind->judged)
      std::ranges::move(cluster.Owned(kind, *meta), std::back_inserter(owned));
  }
  return owned;
}

Keys Up(const model::Cluster& cluster, const ObjectKey& to, const model::Meta* meta,
        const IncomingEdge& incoming) {
  const auto& [from, edge] = incoming;
  if (!edge.ns.empty() && to.ns != edge.ns) return {};
  switch (edge.relation) {
    case Relation::kOwns: {
      if (meta == nullptr || meta->owner.kind != from->name) return {};
      const std::optional<ObjectKey> owner = cluster.OwnerOf(*meta);
      return owner && owner->kind == from ? Keys{*owner} : Keys();
    }
    case Relation::kSelects:
      return meta == nullptr ? Keys() : KeysOf(from, cluster.table(from).MetasSelecting(*meta));
    case Relation::kNames:
      return Naming(cluster, from, to, edge.ns);
    case Relation::kNamedBy:
      return NamedBy(cluster, to, from, "");
    case Relation::kNamesake:
      return {KeyAt(from, to.ns, to.name)};
    case Relation::kItsNamespace:
      return KeysOf(from, cluster.table(from).MetasIn(to.name));
    case Relation::kAll:
      return AllOf(cluster, from);
    case Relation::kNeighbours: {
      Keys keys = KeysOf(from, cluster.table(from).MetasIn(to.ns));
      std::erase_if(keys, [&](const ObjectKey& key) {
        return !incoming.edge.applies(cluster, key, to.kind);
      });
      return keys;
    }
    case Relation::kOwnsSelected: {
      Keys keys;
      if (meta != nullptr && cluster.Count(from) > 0) {
        AddSelectingOwned(cluster, from, to.kind, *meta, 0, keys);
      }
      return keys;
    }
    case Relation::kOwnLookup:
      return edge.up(cluster, to);
  }
  return {};
}

}  // namespace truestatus::verify
