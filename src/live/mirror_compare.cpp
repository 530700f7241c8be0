#include "live/mirror_compare.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include "kube/read.h"
#include "live/reader.h"
#include "model/index.h"

namespace truestatus::live {
namespace {

// An event that has not come by then is not merely in flight.
constexpr Seconds kEventPatience{4};
constexpr Duration kEventPoll{100};
constexpr size_t kMostSingleReads = 20;  // Of the listed objects, and again of the named ones.
constexpr int kMetadataPageSize = 2000;

bool Trails(Version held, Version fresh) { return held && fresh && *held < *fresh; }

}  // namespace

bool ProvesMissed(Version before, Version held, Version after) {
  return held != before && (before == after || Trails(held, before));
}

Result<Version> ReadVersion(const kube::Client& client, const model::ObjectKey& key,
                            const std::string& resource_version) {
  const auto object =
      kube::Get(client, key, {.resource_version = resource_version, .metadata_only = true});
  RETURN_IF_ERROR(object);
  return *object ? Version(model::MetaOf(**object).resource_version) : std::nullopt;
}

Comparison::Comparison(const kube::Client& client, std::stop_token stop, const MirrorStore& store)
    : client_(client.Cancellable(stop)), stop_(std::move(stop)), store_(store) {}

Result<> Comparison::AddList(size_t feed, const kube::Collection& collection) {
  const auto held_before = store_.KeysIn(collection.kind, collection.ns);
  if (!held_before) return {};
  std::vector<uint64_t> ids;
  const auto note = [&](const model::Object& object) {
    const model::ObjectKey key = model::KeyOf(object);
    ids.push_back(model::PairId(key.ns, key.name));
    const Version fresh = model::MetaOf(object).resource_version;
    const Version held = store_.VersionOf(key);
    if (held != fresh) listed_.push_back({feed, key, fresh, held});
  };
  const kube::ListOptions options{.ns = collection.ns,
                                  .label_selector = collection.label_selector,
                                  .field_selector = collection.field_selector,
                                  .page_size = kMetadataPageSize,
                                  .metadata_only = true,
                                  .start_over = [&] { ids.clear(); }};
  const Result<std::string> list = kube::List(client_, collection.kind, options, note);
  // The feed will find out for itself that the kind has become a gap.
  if (!list && GapReason(list.error())) return {};
  RETURN_IF_ERROR(list);

  std::ranges::sort(ids);
  for (const model::ObjectKey& key : *held_before) {
    if (std::ranges::binary_search(ids, model::PairId(key.ns, key.name))) continue;
    if (const Version held = store_.VersionOf(key)) listed_.push_back({feed, key, {}, held});
  }
  return {};
}

void Comparison::AddObject(size_t feed, const model::ObjectKey& key) {
  if (named_.size() < kMostSingleReads) named_.push_back({feed, key, {}, {}});
}

Result<std::vector<Missed>> Comparison::Finish() {
  if (listed_.size() > kMostSingleReads) AwaitEvents(listed_);
  // Least likely to be innocent are the oldest, of those where the mirror is not ahead of the list.
  std::ranges::sort(listed_, {}, [](const Suspect& suspect) {
    return std::tuple(Trails(suspect.fresh, suspect.held), std::max(suspect.fresh, suspect.held));
  });
  listed_.resize(std::min(listed_.size(), kMostSingleReads));

  std::vector<Suspect> suspects;
  for (std::vector<Suspect>* group : {&listed_, &named_}) {
    for (Suspect& suspect : *group) {
      const Result<bool> read = ReadAgain(suspect);
      RETURN_IF_ERROR(read);
      const bool known = std::ranges::count(suspects, suspect.key, &Suspect::key) > 0;
      if (!known && (*read || group == &listed_)) suspects.push_back(suspect);
    }
  }
  AwaitEvents(suspects);

  std::vector<Missed> missed;
  for (Suspect& suspect : suspects) {
    const Version before = suspect.fresh;
    const Version held = store_.VersionOf(suspect.key);
    const Result<bool> read = ReadAgain(suspect);
    RETURN_IF_ERROR(read);
    if (ProvesMissed(before, held, suspect.fresh)) {
      missed.push_back({suspect.feed, suspect.key, suspect.fresh, *read});
    }
  }
  return missed;
}

void Comparison::AwaitEvents(std::vector<Suspect>& suspects) const {
  const auto caught_up = [&](const Suspect& suspect) {
    const Version held = store_.VersionOf(suspect.key);
    return held == suspect.fresh || (held != suspect.held && !Trails(held, suspect.fresh));
  };
  for (Duration waited{0};; waited += kEventPoll) {
    std::erase_if(suspects, caught_up);
    if (suspects.empty() || waited >= kEventPatience || !Clock::Real().Sleep(kEventPoll, stop_))
      return;
  }
}

Result<bool> Comparison::ReadAgain(Suspect& suspect) const {
  const Version held = store_.VersionOf(suspect.key);
  const Result<Version> fresh = ReadVersion(client_, suspect.key);
  if (!fresh && fresh.error().code == ErrorCode::kForbidden) return false;
  RETURN_IF_ERROR(fresh);
  suspect.held = held;
  suspect.fresh = *fresh;
  return true;
}

}  // namespace truestatus::live
