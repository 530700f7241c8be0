#include "live/reader.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/parallel.h"
#include "base/text.h"
#include "decode/decoder.h"
#include "live/cache_view.h"

namespace truestatus::live {
namespace {

using model::ObjectKey;

constexpr size_t kGetsAtOnce = 8;
constexpr size_t kItemsPerProgress = 500;
// When more than this have left a list, the list is believed.
constexpr size_t kMostAbsencesChecked = 200;

// Unlike the keys' own order, it compares no text.
std::pair<uint32_t, uint32_t> QuickOrder(const ObjectKey& key) {
  return {key.ns.id(), key.name.id()};
}

}  // namespace

std::optional<std::string> GapReason(const Error& error) {
  if (error.code == ErrorCode::kForbidden) return "forbidden";
  if (error.code == ErrorCode::kNotFound) return "not-served";
  return std::nullopt;
}

bool IsGap(model::Kind kind, const Error& error) {
  const bool broken = error.code == ErrorCode::kServer || error.code == ErrorCode::kBadInput ||
                      error.code == ErrorCode::kRefused;
  return GapReason(error) || (kind->custom && broken);
}

void NoteCoverage(model::Coverage& coverage, model::Kind kind, const std::string& ns,
                  const std::optional<Error>& refusal) {
  if (!refusal) return coverage.Listed(kind, ns, model::Extent::kProven);
  const std::optional<std::string> reason = GapReason(*refusal);
  coverage.Failed(kind, ns, reason.value_or("failed"), reason ? "" : refusal->cause);
}

kube::Collection CollectionOf(model::Kind kind, const std::string& ns) {
  if (kind == model::Lease::kKind) return {kind, std::string(model::kNodeLeaseNamespace)};
  if (kind == model::Event::kKind) return {kind, ns, "", "type=Warning", true};
  return {kind, kind->namespaced ? ns : ""};
}

kube::Collection PartOf(kube::Collection whole, const verify::Listing& listing) {
  if (listing.selector) whole.label_selector = listing.selector->str();
  whole.name = listing.name;
  if (whole.name.empty()) return whole;
  whole.field_selector += whole.kind == model::Event::kKind ? ",involvedObject.uid=" + whole.name
                                                            : kube::NameSelector(whole.name);
  return whole;
}

Result<> Reader::List(const verify::Listing& listing) {
  decode::Decoder decoder;
  std::vector<ObjectKey> listed;
  const kube::Collection part = PartOf(CollectionOf(listing.kind, listing.ns), listing);
  const kube::ListOptions options{.ns = listing.ns,
                                  .label_selector = part.label_selector,
                                  .field_selector = part.field_selector,
                                  .start_over = [&] { listed.clear(); }};
  const auto take = [&](std::string_view json) -> Result<> {
    Result<model::Object> object = decoder.Object(json, listing.kind);
    RETURN_IF_ERROR(object);
    listed.push_back(model::KeyOf(*object));
    const std::scoped_lock lock(mutex_);
    PutListed(*std::move(object), json);
    if (listed.size() % kItemsPerProgress == 0) {
      progress_(fmt::format("listing {}: {}", listing.kind->plural, listed.size()));
    }
    return {};
  };
  const Result<std::string> version =
      kube::ListJson(client_, kube::ResourceOf(listing.kind), options, take);
  RETURN_IF_ERROR(version);
  {
    const std::scoped_lock lock(mutex_);
    uint64_t& first = first_listed_at_[listing.kind];
    if (first == 0) first = static_cast<uint64_t>(ParseInteger(*version).value_or(0));
  }
  return RemoveUnlisted(listing, std::move(listed));
}

Result<std::vector<ObjectKey>> Reader::Get(std::span<const ObjectKey> keys) {
  std::vector<ObjectKey> forbidden;
  RETURN_IF_ERROR(InParallel(keys.size(), kGetsAtOnce, [&](size_t i) -> Result<> {
    Result<> got = GetOne(keys[i]);
    if (got || got.error().code != ErrorCode::kForbidden) return got;
    const std::scoped_lock lock(mutex_);
    forbidden.push_back(keys[i]);
    return {};
  }));
  return forbidden;
}

void Reader::PutListed(model::Object object, std::string_view json) {
  const ObjectKey key = model::KeyOf(object);
  const model::Meta& meta = model::MetaOf(object);
  const model::Meta* held = cluster_.FindMeta(key);
  const bool no_newer = held != nullptr && meta.resource_version != 0 &&
                        meta.resource_version <= held->resource_version;
  const auto gone = gone_.find(key);
  const auto undone = undone_.find(key);
  if (no_newer || (gone != gone_.end() && gone->second == meta.uid) ||
      (undone != undone_.end() && undone->second == meta.resource_version)) {
    return;
  }
  Put(std::move(object), json);
}

Result<> Reader::RemoveUnlisted(const verify::Listing& listing, std::vector<ObjectKey> listed) {
  std::ranges::sort(listed, {}, QuickOrder);
  std::vector<ObjectKey> absent;
  std::unique_lock lock(mutex_);
  cluster_.ForEachMeta(listing.kind, [&](const model::Meta& meta) {
    if (!listing.Covers(meta)) return;
    ObjectKey key{listing.kind, meta.ns, meta.name};
    if (!std::ranges::binary_search(listed, QuickOrder(key), {}, QuickOrder)) {
      absent.push_back(std::move(key));
    }
  });
  // Each may only have lost a label, or be missing from a cache.
  if (absent.size() <= kMostAbsencesChecked) {
    lock.unlock();
    Result<std::vector<ObjectKey>> forbidden = Get(absent);
    RETURN_IF_ERROR(forbidden);
    absent = *std::move(forbidden);
    lock.lock();
  }
  for (const ObjectKey& key : absent) Erase(key);
  return {};
}

Result<> Reader::GetOne(const ObjectKey& key) {
  const auto json = kube::GetJson(client_, kube::ResourceOf(key.kind), key);
  RETURN_IF_ERROR(json);
  const bool was_listed = cluster_.coverage.Of(key.kind, key.ns.view()) == model::Extent::kProven;
  if (!*json) {
    if (!Forget(key) || !was_listed) return {};
    // This tells a cache that lost a deletion from a deletion since the list.
    const auto cached = CacheView(client_, key).GetFromCache(key);
    const std::scoped_lock lock(mutex_);
    if (cached && cached->copy) mislisted_.push_back(key);
    return {};
  }
  Result<model::Object> object = decode::Decoder().Object(**json, key.kind);
  RETURN_IF_ERROR(object);
  const std::scoped_lock lock(mutex_);
  const model::Meta* held = cluster_.FindMeta(key);
  const uint64_t version = model::MetaOf(*object).resource_version;
  if (held != nullptr && version != 0 && version == held->resource_version) return {};

  if (held != nullptr && version < held->resource_version) undone_[key] = held->resource_version;
  const bool was_asked_for = held != nullptr || !cluster_.coverage.IsNarrowed(key.kind);
  if (was_listed && was_asked_for && version != 0 && version <= FirstListedAt(key.kind))
    mislisted_.push_back(key);
  Put(*std::move(object), **json);
  return {};
}

bool Reader::Forget(const ObjectKey& key) {
  const std::scoped_lock lock(mutex_);
  const model::Meta* held = cluster_.FindMeta(key);
  if (held == nullptr) return false;
  gone_[key] = held->uid;
  Erase(key);
  return true;
}

void Reader::Put(model::Object object, std::string_view json) {
  if (journal_ != nullptr) journal_->Put(object, json);
  if (const auto* lease = object.As<model::Lease>()) {
    // The reply that brought it had a Date, so this sends no request.
    if (const Result<Time> date = client_.Now()) cluster_.heartbeats.Hear(*lease, *date);
  }
  cluster_.Put(std::move(object));
}

void Reader::Erase(const ObjectKey& key) {
  if (journal_ != nullptr) journal_->Erase(key);
  cluster_.Erase(key);
}

}  // namespace truestatus::live
