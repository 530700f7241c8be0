#include "live/store.h"

#include <algorithm>
#include <utility>

#include "live/reader.h"
#include "model/index.h"

namespace truestatus::live {
namespace {

using kube::Delta;

// A watch that has not been refused by then is taken to run, and to have caught up.
constexpr Duration kResumeTime{1500};

Error StillListing(model::Kind kind) {
  return {ErrorCode::kCancelled, "still listing " + std::string(kind->plural)};
}

bool IsPartial(const kube::Collection& collection) {
  return !collection.label_selector.empty() || !collection.field_selector.empty();
}

// Whatever its labels: of one kind in one namespace, only collections of one name are several.
bool Keeps(const kube::Collection& collection, const model::Meta& meta,
           const model::Cluster& cluster) {
  if (collection.kind == model::Event::kKind && !collection.name.empty())
    return cluster.Find<model::Event>(meta.ns, meta.name)->about_uid.view() == collection.name;
  return verify::Listing{collection.kind, collection.ns, {}, collection.name}.Covers(meta);
}

}  // namespace

size_t Store::Add(kube::Collection collection) {
  const std::scoped_lock lock(mutex_);
  if (IsPartial(collection)) cluster_.coverage.Narrowed(collection.kind);
  sources_.push_back({.collection = collection, .trouble = StillListing(collection.kind)});
  return sources_.size() - 1;
}

void Store::Retire(size_t source) {
  const std::scoped_lock lock(mutex_);
  sources_.at(source).retired = true;
}

bool Store::all_heard() const {
  return std::ranges::all_of(sources_,
                             [](const Source& one) { return one.heard_from || one.retired; });
}

void Store::Apply(Batch& batch, StoreObserver& observer) {
  const std::scoped_lock lock(mutex_);
  health_ = batch.health;
  cluster_.server_version = health_.server_version;
  observer_ = &observer;
  for (auto& [source, at, delta] : batch.items) {
    at_ = at;
    Apply(delta, sources_.at(source));
  }
  const std::optional<Time> date = health_.dates.At(at_);
  if (listed_ || !date || !all_heard()) return;
  listed_ = true;
  for (const model::Lease* lease : cluster_.All<model::Lease>()) {
    cluster_.heartbeats.Hear(*lease, *date);
  }
}

Result<> Store::HasSynced(Instant now) const {
  RETURN_IF_ERROR(health_.pulse);
  std::optional<Error> listing;
  std::optional<Error> refusal;
  bool sees_some = false;
  for (const Source& source : sources_) {
    if (source.retired) continue;
    if (!refusal) refusal = source.refusal;
    if (source.collection.only_explains || source.refusal) continue;
    sees_some = sees_some || source.collection.kind->judged;
    if (!source.trouble || (source.trouble_ends && now >= *source.trouble_ends)) continue;
    if (source.trouble->code != ErrorCode::kCancelled) return Fail(*source.trouble);
    listing = source.trouble;
  }
  if (listing || !listed_ || !all_heard()) {
    return Fail(listing.value_or(Error{ErrorCode::kCancelled, "still listing"}));
  }
  if (!sees_some && refusal) return Fail(*refusal);
  return health_.comparison;
}

std::map<size_t, kube::Collection> Store::Collections() const {
  const std::scoped_lock lock(mutex_);
  std::map<size_t, kube::Collection> collections;
  for (size_t at = 0; at < sources_.size(); ++at) {
    if (!sources_[at].retired) collections.emplace(at, sources_[at].collection);
  }
  return collections;
}

Copy Store::CopyOf(const model::ObjectKey& key) const {
  const std::scoped_lock lock(mutex_);
  const model::Meta* meta = cluster_.FindMeta(key);
  return meta == nullptr ? Copy() : RevisionOf(*meta);
}

std::optional<std::vector<model::ObjectKey>> Store::KeysIn(
    const kube::Collection& collection) const {
  const model::Kind kind = collection.kind;
  const std::scoped_lock lock(mutex_);
  if (cluster_.coverage.Of(kind, collection.ns) != model::Extent::kProven) return std::nullopt;
  std::vector<model::ObjectKey> keys;
  cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
    if (Keeps(collection, meta, cluster_)) keys.push_back({kind, meta.ns, meta.name});
  });
  return keys;
}

void Store::Apply(Delta& delta, Source& source) {
  if (delta.type == Delta::kListBegan || delta.type == Delta::kRefused) {
    source.listed_ids.clear();
    source.aside.clear();
  }
  switch (delta.type) {
    case Delta::kListBegan:
      source.trouble_ends.reset();
      if (!source.trouble) source.trouble = StillListing(source.collection.kind);
      return;
    case Delta::kListed:
      return Gather(*std::move(delta.object), source);
    case Delta::kListEnded:
      return SwapIn(source, std::nullopt);
    case Delta::kWatchBegan:
      source.trouble_ends = source.trouble_ends.value_or(at_ + kResumeTime);
      return;
    case Delta::kChanged:
      return Put(*std::move(delta.object));
    case Delta::kDeleted:
      return Erase(model::KeyOf(*delta.object));
    case Delta::kSkipped:
      return;
    case Delta::kFailed:
      source.trouble = std::move(delta.error);
      source.trouble_ends.reset();
      source.heard_from = source.heard_from || source.collection.only_explains;
      return;
    case Delta::kRefused:
      return SwapIn(source, std::move(delta.error));
  }
}

void Store::Gather(model::Object object, Source& source) {
  const model::Meta& meta = model::MetaOf(object);
  source.listed_ids.push_back(model::PairId(meta.ns, meta.name));
  const model::Meta* held = cluster_.FindMeta(model::KeyOf(object));
  if (held != nullptr && held->resource_version != 0 && RevisionOf(*held) == RevisionOf(meta)) {
    return;
  }
  // Nothing is judged before the first lists have ended, so those need no second copy.
  if (!listed_) return Put(std::move(object));
  source.aside.push_back(std::move(object));
}

void Store::SwapIn(Source& source, std::optional<Error> refusal) {
  const model::Kind kind = source.collection.kind;
  std::vector<uint64_t> ids = std::exchange(source.listed_ids, {});
  std::ranges::sort(ids);
  std::vector<model::ObjectKey> gone;
  cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
    if (!Keeps(source.collection, meta, cluster_)) return;
    if (std::ranges::binary_search(ids, model::PairId(meta.ns, meta.name))) return;
    gone.push_back({kind, meta.ns, meta.name});
  });
  for (const model::ObjectKey& key : gone) Erase(key);
  for (; !source.aside.empty(); source.aside.pop_front()) Put(std::move(source.aside.front()));
  NoteCoverage(cluster_.coverage, kind, source.collection.ns, refusal);
  const bool turned = !source.heard_from || refusal.has_value() != source.refusal.has_value();
  source.heard_from = true;
  source.trouble.reset();
  source.refusal = std::move(refusal);
  const bool partial = std::ranges::any_of(sources_, [&](const Source& one) {
    return one.collection.kind == kind && !one.retired &&
           (IsPartial(one.collection) || !one.heard_from);
  });
  if (!partial && !source.retired) cluster_.coverage.Widened(kind);
  if (turned && listed_) observer_->CoverageChanged(kind);
}

void Store::Put(model::Object object) {
  if (!listed_) return cluster_.Put(std::move(object));
  const model::ObjectKey key = model::KeyOf(object);
  observer_->Before(key, &object);
  if (const auto* lease = object.As<model::Lease>()) {
    cluster_.heartbeats.Hear(*lease, health_.dates.At(at_).value_or(Time()));
  }
  cluster_.Put(std::move(object));
  observer_->After(key);
}

void Store::Erase(const model::ObjectKey& key) {
  if (cluster_.FindMeta(key) == nullptr) return;
  if (listed_) observer_->Before(key, nullptr);
  cluster_.Erase(key);
  if (listed_) observer_->After(key);
}

}  // namespace truestatus::live
