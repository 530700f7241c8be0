#include "live/mirror_feed.h"

#include <algorithm>
#include <utility>

#include "kube/read.h"
#include "live/reader.h"

namespace truestatus::live {
namespace {

using WatchState = kube::Watch::State;

// A watch that breaks after this long was working. Load balancers cut such watches all the time.
constexpr Seconds kSteadyWatch{5};
// Asking a server that is away costs it nothing, so we are back soon after it is.
constexpr kube::Backoff kWhileAway{Duration{100}, Seconds{2}};
// One that answers with an error is in trouble, and a list adds to it. These are client-go's
// pauses.
constexpr kube::Backoff kWhileRebuffed{Duration{800}, Seconds{30}};
constexpr kube::Backoff kWhileInGap{Duration{100}, Seconds{20}};
// An API server that is starting refuses everyone until it has read the RBAC rules.
constexpr int kRefusalsToBelieve = 6;

bool IsRebuff(const Error& error) {
  return error.code == ErrorCode::kServer || error.code == ErrorCode::kExpired ||
         error.code == ErrorCode::kRefused || error.code == ErrorCode::kBadInput;
}

}  // namespace

MirrorFeed::MirrorFeed(size_t position, kube::Collection collection, NewsQueue& queue,
                       OnMishap on_mishap)
    : position_(position),
      queue_(queue),
      on_mishap_(std::move(on_mishap)),
      watch_(std::move(collection)) {}

void MirrorFeed::Start(const kube::Client& client) {
  thread_ = std::jthread([this, client](const std::stop_token& stop) {
    stop_ = stop;
    client_ = client.Cancellable(stop);
    Run();
  });
}

void MirrorFeed::Stop(const Error& why, const std::stop_token& stop) {
  thread_ = {};
  queue_.Push({position_, news::Interrupted{why}}, stop);
}

void MirrorFeed::Relist(std::vector<model::ObjectKey> witnesses) {
  witnesses_ = std::move(witnesses);
  watch_.Relist();
}

void MirrorFeed::Run() {
  while (!stop_.stop_requested()) {
    const bool watching = watch_.state() == WatchState::kWatching;
    if (watching) Tell(news::Resuming{});
    const Instant began = std::chrono::steady_clock::now();
    const Result<> step = watch_.Step(*client_, *this);
    const auto lasted = std::chrono::steady_clock::now() - began;
    const bool steady = watching && lasted >= kSteadyWatch;
    const bool rebuffed = !step && IsRebuff(step.error());
    if (steady && (!rebuffed || lasted >= kWhileRebuffed.longest)) rebuffs_ = 0;
    if (steady) {
      setbacks_ = refusals_ = 0;
      has_watched_ = true;
    }
    if (stop_.stop_requested()) return;
    if (!step && (!steady || rebuffed)) {
      Recover(step.error());
    } else if (watching && !steady) {
      Pause(kWhileAway, setbacks_);
    }
  }
}

void MirrorFeed::Recover(const Error& error) {
  const model::Kind kind = watch_.collection().kind;
  if (watch_.state() == WatchState::kSuspended) return Pause(kWhileInGap, setbacks_);

  const bool refused = GapReason(error).has_value();
  refusals_ = refused ? refusals_ + 1 : 0;
  if (refused && (!has_watched_ || refusals_ >= kRefusalsToBelieve)) {
    on_mishap_(Mishap::kGap, kind, error);
    Tell(news::Refused{error});
    watch_.Suspend();
  } else {
    on_mishap_(error.code == ErrorCode::kExpired ? Mishap::kExpired : Mishap::kFailed, kind, error);
    Tell(news::Interrupted{error});
  }
  if (IsRebuff(error)) return Pause(kWhileRebuffed, rebuffs_);
  Pause(kWhileAway, setbacks_);
}

void MirrorFeed::Pause(const kube::Backoff& backoff, int& setbacks) {
  const Duration pause = std::max<Duration>(backoff.After(setbacks++), watch_.retry_after());
  Clock::Real().Sleep(kube::Jittered(pause), stop_);
}

void MirrorFeed::ListBegan() { Tell(news::ListBegan{}); }

void MirrorFeed::Listed(model::Object object) {
  if (std::ranges::count(witnesses_, model::KeyOf(object)) > 0) return;
  Tell(news::Listed{std::move(object)});
}

Result<> MirrorFeed::ListEnded() {
  for (const model::ObjectKey& key : witnesses_) {
    Result<std::optional<model::Object>> fresh = kube::Get(*client_, key);
    RETURN_IF_ERROR(fresh);
    if (*fresh) Tell(news::Listed{std::move(**fresh)});
  }
  Tell(news::ListEnded{});
  return {};
}

void MirrorFeed::Changed(model::Object object) { Tell(news::Changed{std::move(object)}); }

void MirrorFeed::Deleted(model::ObjectKey key) { Tell(news::Deleted{std::move(key)}); }

void MirrorFeed::Skipped(const Error& error) {
  on_mishap_(Mishap::kBadEvent, watch_.collection().kind, error);
}

}  // namespace truestatus::live
