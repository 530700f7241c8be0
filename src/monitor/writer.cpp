#include "monitor/writer.h"

#include "repair/write.h"

namespace truestatus::monitor {
namespace {

constexpr size_t kMostWaitingJobs = 128;

kube::ElectionOptions ElectionFor(std::function<kube::Client()> client, const Options& options,
                                  Telemetry& telemetry) {
  const std::string identity = kube::UniqueIdentity();
  const Json fields{{"lease", options.lease_ns + "/" + options.lease_name}, {"identity", identity}};
  telemetry.log.Info("standing for leader", fields);
  const auto on_change = [&telemetry, fields](bool leading) {
    telemetry.log.Info(leading ? "leading" : "no longer leading", fields);
  };
  return {
      options.lease_ns,
      options.lease_name,
      identity,
      std::move(client),
      on_change,
      std::bind_front(&Telemetry::Trouble, &telemetry, "without the Lease, nothing is written")};
}

}  // namespace

Writer::Writer(std::function<kube::Client()> client, const Options& options, Telemetry& telemetry)
    : client_(std::move(client)),
      telemetry_(telemetry),
      elector_(ElectionFor(client_, options, telemetry)),
      thread_(std::bind_front(&Writer::Run, this)) {}

void Writer::Submit(Job job) {
  std::unique_lock lock(mutex_);
  if (jobs_.size() < kMostWaitingJobs) {
    jobs_.push_back(std::move(job));
    submitted_.notify_one();
    return;
  }
  lock.unlock();
  Finish(job, Fail({ErrorCode::kServer, "dropped a write", "too many are waiting for the server"}));
}

Writer::Results Writer::TakeResults() {
  const std::lock_guard lock(mutex_);
  return std::exchange(results_, {});
}

void Writer::Run(const std::stop_token& stop) {
  while (true) {
    std::unique_lock lock(mutex_);
    submitted_.wait(lock, stop, [&] { return !jobs_.empty(); });
    if (stop.stop_requested()) return;
    const Job job = std::move(jobs_.front());
    jobs_.pop_front();
    lock.unlock();
    Finish(job, Attempt(job, stop));
  }
}

Result<> Writer::Attempt(const Job& job, const std::stop_token& stop) {
  const std::optional<std::stop_token> term = elector_.Term();
  if (!term) return Fail({ErrorCode::kCancelled, "dropped a write", "we no longer lead"});
  std::stop_source cancel;
  const std::stop_callback on_stop(stop, [&] { cancel.request_stop(); });
  const std::stop_callback on_term_end(*term, [&] { cancel.request_stop(); });
  const kube::Client client = client_().Cancellable(cancel.get_token());

  const auto* nudge = std::get_if<Nudge>(&job);
  if (nudge == nullptr) return kube::PostEvent(client, std::get<kube::EventReport>(job));
  const Result<repair::Written> written = repair::Write(client, nudge->step, nudge->finding);
  RETURN_IF_ERROR(written);
  if (written->event_failure) telemetry_.EventPosted(Fail(*written->event_failure));
  return {};
}

void Writer::Finish(const Job& job, const Result<>& result) {
  if (!std::holds_alternative<Nudge>(job)) {
    telemetry_.EventPosted(result);
  } else if (!result && repair::FateOf(result.error()) != repair::Fate::kConflict) {
    telemetry_.Trouble("cannot nudge", result.error());
  }
  const std::lock_guard lock(mutex_);
  results_.emplace_back(job, result);
}

}  // namespace truestatus::monitor
