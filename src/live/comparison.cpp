#include "live/comparison.h"

#include <algorithm>

#include "base/parallel.h"
#include "live/cache_view.h"
#include "live/reader.h"
#include "model/index.h"

namespace truestatus::live {
namespace {

using Suspects = std::vector<Missed>;

// An event that has not come by then is not merely in flight.
constexpr Seconds kEventPatience{4};
constexpr Duration kEventPoll{100};
constexpr size_t kMostListedSuspects = 20;
constexpr size_t kMostNamedSuspects = 1000;
constexpr size_t kReadsAtOnce = 8;
constexpr int kMetadataPageSize = 2000;
// With more, one list of all namespaces is cheaper.
constexpr size_t kMostNamespacesToList = 5;

bool Trails(const Copy& held, const Copy& fresh) {
  return held && fresh && held->version < fresh->version;
}

// Adds what a list has otherwise than the store. False if the kind is a gap, or is becoming one.
Result<bool> AddListed(const kube::Client& client, const Store& store, size_t source,
                       const kube::Collection& collection, Suspects& suspects) {
  const auto held_before = store.KeysIn(collection);
  if (!held_before) return false;
  const auto compare = [&](const model::ObjectKey& key, const Copy& fresh) {
    if (const Copy held = store.CopyOf(key); held != fresh) {
      suspects.push_back({source, key, {held, fresh}});
    }
  };
  std::vector<uint64_t> ids;
  kube::ListOptions options = collection.AsList();
  options.page_size = kMetadataPageSize;
  options.metadata_only = true;
  options.start_over = [&] { ids.clear(); };
  const auto list = kube::List(client, collection.kind, options, [&](const model::Object& object) {
    const model::Meta& meta = model::MetaOf(object);
    ids.push_back(model::PairId(meta.ns, meta.name));
    compare(model::KeyOf(object), RevisionOf(meta));
  });
  if (!list && IsGap(collection.kind, list.error())) return false;
  RETURN_IF_ERROR(list);
  std::ranges::sort(ids);
  for (const model::ObjectKey& key : *held_before) {
    if (!std::ranges::binary_search(ids, model::PairId(key.ns, key.name))) compare(key, Copy());
  }
  return true;
}

Result<> AddSource(const kube::Client& client, const Store& store, size_t source,
                   kube::Collection collection, const std::set<model::ObjectKey>& keys,
                   Suspects& listed, Suspects& named) {
  if (collection.only_explains) return {};
  // A single read cannot tell whether an object that is not held is one that a selector leaves out.
  const bool narrowed = !collection.label_selector.empty() || !collection.field_selector.empty();
  std::set<std::string> namespaces;
  Suspects own;
  for (const model::ObjectKey& key : keys) {
    const bool another =
        !collection.name.empty() && !key.name.empty() && key.name != collection.name;
    if (key.kind != collection.kind || (!collection.ns.empty() && key.ns != collection.ns) ||
        another) {
      continue;
    }
    namespaces.insert(key.ns.str());
    if (key.name.empty() || named.size() + own.size() >= kMostNamedSuspects) continue;
    if (const Copy held = store.CopyOf(key); held || !narrowed) {
      own.push_back({source, key, {held, held}});
    }
  }
  if (namespaces.contains("") || namespaces.size() > kMostNamespacesToList) {
    namespaces = {collection.ns};
  }
  for (const std::string& ns : namespaces) {
    collection.ns = ns;
    const Result<bool> covered = AddListed(client, store, source, collection, listed);
    RETURN_IF_ERROR(covered);
    if (!*covered) return {};
  }
  named.insert(named.end(), own.begin(), own.end());
  return {};
}

// Reads the store's copy of each into `held`, and then etcd's into `stored`.
Result<> ReadEach(const kube::Client& client, const Store& store, Suspects& suspects,
                  Copy FourReads::*held, Copy FourReads::*stored) {
  return InParallel(suspects.size(), kReadsAtOnce, [&](size_t i) -> Result<> {
    Missed& suspect = suspects[i];
    const Copy ours = store.CopyOf(suspect.key);
    const Result<Copy> etcd = CacheView(client, suspect.key).GetFromEtcd(suspect.key);
    suspect.readable = etcd || etcd.error().code != ErrorCode::kForbidden;
    if (suspect.readable) RETURN_IF_ERROR(etcd);
    if (suspect.readable || held == &FourReads::cached) suspect.reads.*held = ours;
    suspect.reads.*stored = etcd.value_or(suspect.reads.before);
    return {};
  });
}

// Drops those whose event arrives.
Result<> AwaitEvents(const kube::Client& client, const Store& store, Suspects& suspects) {
  for (Duration waited{0};; waited += kEventPoll) {
    std::erase_if(suspects, [&](const Missed& suspect) {
      const Copy held = store.CopyOf(suspect.key);
      const FourReads& reads = suspect.reads;
      return held == reads.before || (held != reads.listed && !Trails(held, reads.before));
    });
    if (suspects.empty() || waited >= kEventPatience) return {};
    RETURN_IF_ERROR(client.Sleep(kEventPoll));
  }
}

}  // namespace

Result<Comparison> Compare(const kube::Client& client, const Store& store,
                           const std::set<model::ObjectKey>& keys) {
  const Instant began = client.clock().Now();
  Suspects suspects;
  Suspects named;
  for (const auto& [source, collection] : store.Collections()) {
    RETURN_IF_ERROR(AddSource(client, store, source, collection, keys, suspects, named));
  }
  const Duration listing_took = client.clock().Since(began);

  if (suspects.size() > kMostListedSuspects) RETURN_IF_ERROR(AwaitEvents(client, store, suspects));
  // Least likely to be innocent are the oldest, of those where the store is not ahead of the list.
  std::ranges::sort(suspects, {}, [](const Missed& suspect) {
    const FourReads& reads = suspect.reads;
    return std::pair(Trails(reads.before, reads.listed),
                     std::max(reads.before.value_or(Revision()).version,
                              reads.listed.value_or(Revision()).version));
  });
  suspects.resize(std::min(suspects.size(), kMostListedSuspects));
  for (Missed& one : named) {
    if (std::ranges::count(suspects, one.key, &Missed::key) == 0) {
      suspects.push_back(std::move(one));
    }
  }

  RETURN_IF_ERROR(ReadEach(client, store, suspects, &FourReads::listed, &FourReads::before));
  RETURN_IF_ERROR(AwaitEvents(client, store, suspects));
  RETURN_IF_ERROR(ReadEach(client, store, suspects, &FourReads::cached, &FourReads::after));
  std::erase_if(suspects, [](const Missed& suspect) { return !IsBehind(suspect.reads); });
  return Comparison{std::move(suspects), listing_took};
}

}  // namespace truestatus::live
