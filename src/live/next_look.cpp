#include "live/next_look.h"

#include <algorithm>
#include <map>
#include <unordered_set>

#include "base/parallel.h"
#include "verify/chain.h"

namespace truestatus::live {
namespace {

using model::Kind;
using model::ObjectKey;
using verify::Listing;

constexpr size_t kRelistsAtOnce = 4;
constexpr size_t kMostSelectorsInNamespace = 4;
constexpr size_t kMostListsOfKind = 16;

size_t MostGets(Depth depth) { return depth == Depth::kConfirm ? 1000 : 100; }

// What is not got is listed, by kind and namespace.
Result<> GetOrList(Reader& reader, std::span<const ObjectKey> keys, size_t most_gets) {
  const size_t gets = std::min(keys.size(), most_gets);
  const Result<std::vector<ObjectKey>> forbidden = reader.Get(keys.first(gets));
  RETURN_IF_ERROR(forbidden);
  std::vector<Listing> rest;
  for (const ObjectKey& key : keys.subspan(gets)) rest.push_back({key.kind, key.ns.str()});
  for (const ObjectKey& key : *forbidden) rest.push_back({key.kind, key.ns.str()});
  for (const Listing& listing : Consolidate(std::move(rest), reader.cluster().coverage)) {
    RETURN_IF_ERROR(reader.List(listing));
  }
  return {};
}

// What one look reads, by how late it must be read.
struct Reads {
  std::vector<ObjectKey> facts;
  std::map<int, std::vector<ObjectKey>> statuses;  // By hop.
};

Reads PlanReads(const model::Cluster& cluster, std::span<const ObjectKey> units) {
  Reads reads;
  std::unordered_set<ObjectKey> planned;
  const auto plan = [&](const ObjectKey& key, std::vector<ObjectKey>& into) {
    // An object of a kind that could not be listed would pass for the only one of its kind.
    const bool listed = cluster.coverage.Of(key.kind, key.ns.view()) == model::Extent::kProven;
    if (listed && planned.insert(key).second) into.push_back(key);
  };
  for (const ObjectKey& unit : units) {
    for (const ObjectKey& key : verify::ObjectsOf(cluster, unit)) {
      plan(key, reads.statuses[verify::HopOf(unit.kind)]);
    }
  }
  for (const ObjectKey& unit : units) {
    for (const ObjectKey& fact : verify::FactsBehind(cluster, unit)) plan(fact, reads.facts);
  }
  return reads;
}

bool CoveredBy(std::span<const Listing> listings, const model::Cluster& cluster,
               const ObjectKey& key) {
  const model::Meta* meta = cluster.FindMeta(key);
  return meta != nullptr && std::ranges::any_of(listings, [&](const Listing& listing) {
           return listing.kind == key.kind && listing.Covers(*meta);
         });
}

}  // namespace

std::vector<Listing> Consolidate(std::vector<Listing> listings, const model::Coverage& coverage) {
  using Selectors = std::vector<std::optional<model::Selector>>;
  std::map<Kind, std::map<std::string, Selectors>> wanted;
  for (Listing& listing : listings) {
    if (coverage.Of(listing.kind, listing.ns) != model::Extent::kProven) continue;
    Selectors& selectors = wanted[listing.kind][listing.ns];
    const bool whole = !selectors.empty() && !selectors.front();
    if (whole || std::ranges::count(selectors, listing.selector) > 0) continue;
    if (!listing.selector || selectors.size() == kMostSelectorsInNamespace) {
      selectors = {std::nullopt};
    } else {
      selectors.push_back(std::move(listing.selector));
    }
  }
  std::vector<Listing> few;
  for (const auto& [kind, by_namespace] : wanted) {
    const size_t first = few.size();
    for (const auto& [ns, selectors] : by_namespace) {
      for (const auto& selector : selectors) few.push_back({kind, ns, selector});
    }
    if (few.size() - first > kMostListsOfKind && coverage.Of(kind, "") == model::Extent::kProven) {
      few.resize(first);
      few.push_back({kind});
    }
  }
  return few;
}

Result<> ReadAgain(Reader& reader, std::span<const ObjectKey> keys, Depth depth) {
  return GetOrList(reader, keys, MostGets(depth));
}

Result<> TakeNextLook(Reader& reader, std::span<const ObjectKey> units, Depth depth) {
  const model::Cluster& cluster = reader.cluster();
  std::vector<ObjectKey> unseen;
  std::ranges::copy_if(units, std::back_inserter(unseen),
                       [&](const ObjectKey& unit) { return cluster.FindMeta(unit) == nullptr; });
  RETURN_IF_ERROR(ReadAgain(reader, unseen, depth));

  std::vector<Listing> listings;
  for (const ObjectKey& unit : units) {
    std::ranges::move(verify::ListingsBehind(cluster, unit), std::back_inserter(listings));
  }
  listings = Consolidate(std::move(listings), cluster.coverage);
  RETURN_IF_ERROR(InParallel(listings.size(), kRelistsAtOnce,
                             [&](size_t i) { return reader.List(listings[i]); }));

  Reads reads = PlanReads(cluster, units);
  const auto first_listed = std::stable_partition(
      reads.facts.begin(), reads.facts.end(),
      [&](const ObjectKey& key) { return !CoveredBy(listings, cluster, key); });
  const auto unlisted = static_cast<size_t>(first_listed - reads.facts.begin());
  const size_t affordable = depth == Depth::kConfirm ? MostGets(depth) : 0;
  reads.facts.resize(std::clamp(affordable, unlisted, reads.facts.size()));
  RETURN_IF_ERROR(ReadAgain(reader, reads.facts, depth));

  // One unit can be a fact behind another, so the hops go in turn.
  size_t gets_left = MostGets(depth);
  for (const auto& [height, hop] : reads.statuses) {
    RETURN_IF_ERROR(GetOrList(reader, hop, std::max(gets_left, MostGets(Depth::kGlance))));
    gets_left -= std::min(gets_left, hop.size());
  }
  return {};
}

}  // namespace truestatus::live
