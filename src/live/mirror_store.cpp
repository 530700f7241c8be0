#include "live/mirror_store.h"

#include <algorithm>
#include <utility>

#include "live/reader.h"
#include "model/index.h"

namespace truestatus::live {
namespace {

// A watch that has not been refused by then is taken to run, and to have caught up.
constexpr Duration kResumeTime{1500};
// A Date header drops its fraction, and takes time to arrive. Beyond this the clock was set back.
constexpr Seconds kClockJitter{3};

Error StillListing(model::Kind kind) {
  return {ErrorCode::kCancelled, "still listing " + std::string(kind->plural)};
}

}  // namespace

std::vector<kube::Collection> CollectionsOf(const MirrorOptions& options) {
  std::vector<kube::Collection> collections;
  for (const model::Kind kind : options.kinds) {
    const auto only = options.only.find(kind);
    const Selectors selectors = only == options.only.end() ? Selectors() : only->second;
    kube::Collection collection{kind, kind->namespaced ? options.ns : "", selectors.labels,
                                selectors.fields};
    if (kind == model::Lease::kKind) {
      collection.ns = model::kNodeLeaseNamespace;
      collections.push_back({kind, std::string(model::kSystemNamespace), "",
                             "metadata.name=" + std::string(model::kControllerManagerLease)});
    } else if (kind == model::Event::kKind) {
      collection.field_selector += selectors.fields.empty() ? "type=Warning" : ",type=Warning";
    }
    collections.push_back(std::move(collection));
  }
  return collections;
}

MirrorStore::MirrorStore(std::span<const kube::Collection> collections) {
  for (const kube::Collection& collection : collections) {
    feeds_.push_back({.collection = collection, .trouble = StillListing(collection.kind)});
  }
}

bool MirrorStore::Apply(std::span<News> batch, MirrorObserver& observer) {
  const std::lock_guard lock(mutex_);
  changed_ = false;
  for (News& news : batch) {
    observer_ = listed_ ? &observer : nullptr;
    news_at_ = news.at;
    std::visit([&](auto& what) { On(what, feeds_.at(news.feed), news.at); }, news.what);
    if (!listed_ && pulse_at_ && std::ranges::all_of(feeds_, &Feed::heard_from)) {
      listed_ = changed_ = true;
      for (const model::Lease* lease : cluster_.All<model::Lease>()) Hear(*lease);
    }
  }
  observer_ = nullptr;
  return changed_;
}

void MirrorStore::Adopt(model::Object object) {
  const std::lock_guard lock(mutex_);
  cluster_.Put(std::move(object));
}

std::optional<Error> MirrorStore::Blindness(Instant now) const {
  if (no_pulse_) return no_pulse_;
  std::optional<Error> listing;
  bool sees_some = false;
  for (const Feed& feed : feeds_) {
    if (feed.collection.kind->only_explains || feed.refusal) continue;
    sees_some = sees_some || feed.collection.kind->judged;
    if (!feed.trouble || (feed.trouble_ends && now >= *feed.trouble_ends)) continue;
    if (feed.trouble->code != ErrorCode::kCancelled) return feed.trouble;
    listing = feed.trouble;
  }
  if (listing) return listing;
  if (!listed_) return Error{ErrorCode::kCancelled, "still listing"};
  const auto refused = std::ranges::find_if(feeds_, [](auto& feed) { return !!feed.refusal; });
  if (!sees_some && refused != feeds_.end()) return refused->refusal;
  return failed_comparison_;
}

Time MirrorStore::ServerTime(Instant now) const {
  return time_at_pulse_ + std::chrono::floor<Seconds>(now - pulse_at_.value_or(now));
}

std::optional<uint64_t> MirrorStore::VersionOf(const model::ObjectKey& key) const {
  const std::lock_guard lock(mutex_);
  const model::Meta* meta = cluster_.FindMeta(key);
  return meta == nullptr ? std::nullopt : std::optional(meta->resource_version);
}

std::optional<std::vector<model::ObjectKey>> MirrorStore::KeysIn(model::Kind kind,
                                                                 std::string_view ns) const {
  const std::lock_guard lock(mutex_);
  if (cluster_.coverage.Of(kind, ns) != model::Extent::kProven) return std::nullopt;
  std::vector<model::ObjectKey> keys;
  cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
    if (ns.empty() || meta.ns == ns) keys.push_back({kind, meta.ns, meta.name});
  });
  return keys;
}

void MirrorStore::On(news::ListBegan& /*began*/, Feed& feed, Instant /*at*/) {
  feed.listed_ids.clear();
  feed.aside.clear();
  feed.trouble_ends.reset();
  if (!feed.trouble) feed.trouble = StillListing(feed.collection.kind);
}

void MirrorStore::On(news::Listed& listed, Feed& feed, Instant /*at*/) {
  const model::Meta& meta = model::MetaOf(listed.object);
  feed.listed_ids.push_back(model::PairId(meta.ns, meta.name));
  const model::Meta* held = cluster_.FindMeta(model::KeyOf(listed.object));
  if (held != nullptr && held->uid == meta.uid && held->resource_version != 0 &&
      held->resource_version == meta.resource_version) {
    return;
  }
  // Nothing is judged before the first lists have ended, so those need no second copy.
  if (listed_) {
    feed.aside.push_back(std::move(listed.object));
  } else {
    Put(std::move(listed.object));
  }
}

void MirrorStore::On(news::ListEnded& /*ended*/, Feed& feed, Instant /*at*/) {
  SwapIn(feed);
  SetRefusal(feed, std::nullopt);
}

void MirrorStore::On(news::Changed& changed, Feed& /*feed*/, Instant /*at*/) {
  Put(std::move(changed.object));
}

void MirrorStore::On(news::Deleted& deleted, Feed& /*feed*/, Instant /*at*/) { Erase(deleted.key); }

void MirrorStore::On(news::Interrupted& interrupted, Feed& feed, Instant /*at*/) {
  feed.trouble = std::move(interrupted.why);
  feed.trouble_ends.reset();
  feed.heard_from = feed.heard_from || feed.collection.kind->only_explains;
}

void MirrorStore::On(news::Resuming& /*resuming*/, Feed& feed, Instant at) {
  if (!feed.trouble_ends) feed.trouble_ends = at + kResumeTime;
}

void MirrorStore::On(news::Refused& refused, Feed& feed, Instant /*at*/) {
  feed.listed_ids.clear();
  feed.aside.clear();
  SwapIn(feed);
  SetRefusal(feed, std::move(refused.why));
}

void MirrorStore::On(news::Pulse& pulse, Feed& /*feed*/, Instant at) {
  const Time expected = ServerTime(at);
  if (!pulse_at_ || pulse.server_time > expected || pulse.server_time < expected - kClockJitter) {
    pulse_at_ = at;
    time_at_pulse_ = pulse.server_time;
  }
  cluster_.server_version = std::move(pulse.server_version);
  no_pulse_.reset();
}

void MirrorStore::On(news::NoPulse& no_pulse, Feed& /*feed*/, Instant /*at*/) {
  no_pulse_ = std::move(no_pulse.why);
}

void MirrorStore::On(news::Compared& compared, Feed& /*feed*/, Instant /*at*/) {
  failed_comparison_ = std::move(compared.failure);
  if (!failed_comparison_) compared_ = std::max(compared_, compared.ticket);
}

void MirrorStore::SwapIn(Feed& feed) {
  const kube::Collection& collection = feed.collection;
  std::vector<uint64_t> ids = std::exchange(feed.listed_ids, {});
  std::ranges::sort(ids);
  std::vector<model::ObjectKey> gone;
  cluster_.ForEachMeta(collection.kind, [&](const model::Meta& meta) {
    if (!collection.ns.empty() && meta.ns != collection.ns) return;
    if (std::ranges::binary_search(ids, model::PairId(meta.ns, meta.name))) return;
    gone.push_back({collection.kind, meta.ns, meta.name});
  });
  for (const model::ObjectKey& key : gone) Erase(key);
  for (; !feed.aside.empty(); feed.aside.pop_front()) Put(std::move(feed.aside.front()));
  feed.heard_from = true;
  feed.trouble.reset();
}

void MirrorStore::SetRefusal(Feed& feed, std::optional<Error> refusal) {
  const kube::Collection& collection = feed.collection;
  if (!refusal) {
    cluster_.coverage.Listed(collection.kind, collection.ns, model::Extent::kProven);
  } else if (collection.kind != model::Namespace::kKind) {  // Few clusters miss those.
    cluster_.coverage.Failed(collection.kind, collection.ns,
                             GapReason(*refusal).value_or("failed"));
  }
  const bool turned = refusal.has_value() != feed.refusal.has_value();
  feed.refusal = std::move(refusal);
  changed_ = changed_ || turned;
  if (turned && observer_ != nullptr) observer_->CoverageChanged(collection.kind);
}

void MirrorStore::Hear(const model::Lease& lease) {
  cluster_.heartbeats.Hear(lease, ServerTime(news_at_));
}

void MirrorStore::Put(model::Object object) {
  const model::ObjectKey key = model::KeyOf(object);
  if (observer_ != nullptr) observer_->Before(key, &object);
  if (const auto* lease = object.As<model::Lease>(); lease != nullptr && listed_) Hear(*lease);
  cluster_.Put(std::move(object));
  if (observer_ != nullptr) observer_->After(key);
  changed_ = true;
}

void MirrorStore::Erase(const model::ObjectKey& key) {
  if (cluster_.FindMeta(key) == nullptr) return;
  if (observer_ != nullptr) observer_->Before(key, nullptr);
  cluster_.Erase(key);
  if (observer_ != nullptr) observer_->After(key);
  changed_ = true;
}

}  // namespace truestatus::live
