#include "monitor/writer.h"

#include "repair/write.h"

namespace truestatus::monitor {
namespace {

constexpr size_t kMostWaitingJobs = 128;

kube::ElectionOptions ElectionFor(std::function<kube::Client()> client, std::string ns,
                                  std::string name, Diary& diary) {
  const std::string identity = kube::UniqueIdentity();
  const serve::Log::Fields fields{{"lease", ns + "/" + name}, {"identity", identity}};
  diary.log().Info("standing for leader", fields);
  return {
      .ns = std::move(ns),
      .name = std::move(name),
      .identity = identity,
      .client = std::move(client),
      .on_change =
          [&diary, fields](bool leading) {
            diary.log().Info(leading ? "leading" : "no longer leading", fields);
          },
      .on_error =
          [&diary](const Error& error) {
            diary.Trouble("without the Lease, nothing is written", error);
          },
  };
}

RepairOutcome OutcomeOf(const Result<>& result) {
  if (result) return RepairOutcome::kNudged;
  const ErrorCode code = result.error().code;
  const bool changed = code == ErrorCode::kConflict || code == ErrorCode::kNotFound;
  return changed ? RepairOutcome::kConflict : RepairOutcome::kFailed;
}

}  // namespace

Writer::Writer(std::function<kube::Client()> client, std::string lease_ns, std::string lease_name,
               Diary& diary)
    : client_(std::move(client)),
      diary_(diary),
      elector_(ElectionFor(client_, std::move(lease_ns), std::move(lease_name), diary)),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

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

Writer::Outcomes Writer::TakeOutcomes() {
  const std::lock_guard lock(mutex_);
  return std::exchange(outcomes_, {});
}

Writer::Postings Writer::TakePostings() {
  const std::lock_guard lock(mutex_);
  return std::exchange(postings_, {});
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
  if (written->event_failure) diary_.EventPosted(Fail(*written->event_failure));
  return {};
}

void Writer::Finish(const Job& job, const Result<>& result) {
  const auto* nudge = std::get_if<Nudge>(&job);
  if (nudge == nullptr) {
    diary_.EventPosted(result);
    const std::lock_guard lock(mutex_);
    postings_.emplace_back(std::get<kube::EventReport>(job), result.has_value());
    return;
  }
  const RepairOutcome outcome = OutcomeOf(result);
  if (outcome == RepairOutcome::kFailed) diary_.Trouble("cannot nudge", result.error());
  const std::lock_guard lock(mutex_);
  outcomes_.emplace_back(nudge->finding.object.key, outcome);
}

}  // namespace truestatus::monitor
