#include "live/reflector.h"

#include <algorithm>
#include <array>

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

std::string_view Name(WatchError error) {
  constexpr std::array<std::string_view, 6> kNames{"bad-event", "expired", "failed",
                                                   "gap",       "behind",  "moved"};
  return kNames[static_cast<size_t>(error)];
}

void Reflector::Start(const kube::Client& client) {
  task_.Start([this, client](const std::stop_token& stop) {
    while (!stop.stop_requested()) Step(client.Cancellable(stop));
  });
}

kube::Watch& Reflector::Stop(const Error& why) {
  task_.Cancel();
  queue_.Push(source_, {.type = kube::Delta::kFailed, .error = why});
  return watch_;
}

void Reflector::Step(const kube::Client& client) {
  const bool watching = watch_.state() == WatchState::kWatching;
  const Instant began = client.clock().Now();
  const Result<> step = watch_.Step(client, [&](kube::Delta delta) {
    if (delta.type == kube::Delta::kSkipped) {
      on_error_(WatchError::kBadEvent, watch_.collection().kind, delta.error);
    }
    queue_.Push(source_, std::move(delta), client.stop());
  });
  const Duration lasted = client.clock().Since(began);
  const bool steady = watching && lasted >= kSteadyWatch;
  const bool rebuffed = !step && IsRebuff(step.error());
  if (steady && (!rebuffed || lasted >= kWhileRebuffed.longest)) rebuffs_ = 0;
  if (steady) {
    setbacks_ = refusals_ = 0;
    has_watched_ = true;
  }
  if (client.stop().stop_requested()) return;
  if (!step && (!steady || rebuffed)) return Recover(client, step.error());
  if (watching && !steady) Rest(client, kWhileAway, setbacks_);
}

void Reflector::Recover(const kube::Client& client, const Error& error) {
  if (watch_.state() == WatchState::kSuspended) return Rest(client, kWhileInGap, setbacks_);
  const bool refused = IsGap(watch_.collection().kind, error);
  refusals_ = refused ? refusals_ + 1 : 0;
  const bool gap = refused && (!has_watched_ || refusals_ >= kRefusalsToBelieve);
  const WatchError unless_gap =
      error.code == ErrorCode::kExpired ? WatchError::kExpired : WatchError::kFailed;
  on_error_(gap ? WatchError::kGap : unless_gap, watch_.collection().kind, error);
  queue_.Push(source_, {.type = gap ? kube::Delta::kRefused : kube::Delta::kFailed, .error = error},
              client.stop());
  if (gap) watch_.Suspend();
  if (IsRebuff(error)) return Rest(client, kWhileRebuffed, rebuffs_);
  Rest(client, kWhileAway, setbacks_);
}

void Reflector::Rest(const kube::Client& client, const kube::Backoff& backoff,
                     int& setbacks) const {
  const Duration pause = std::max<Duration>(backoff.After(setbacks++), watch_.retry_after());
  client.clock().Sleep(kube::Jittered(pause), client.stop());
}

}  // namespace truestatus::live
