#include "kube/lease_elector.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <random>
#include <utility>

#include "base/json.h"
#include "kube/resource.h"
#include "model/node.h"

namespace truestatus::kube {
namespace {

constexpr Seconds kCampaignEvery{2};
constexpr Duration kLeastCampaignRest{200};
// As in client-go: as long as can be, if one request that hangs is not to cost the whole term.
constexpr Seconds kLeaseRequestTimeout = Candidate::kTermLength / 2;
constexpr Seconds kFollowTermEvery{1};
static_assert(2 * kFollowTermEvery < Candidate::kLeaseDuration - Candidate::kTermLength);

Request LeaseRequest(const ElectionOptions& options, std::string method) {
  const bool creates = method == "POST";
  return {
      .method = std::move(method),
      .path = ResourceOf(model::Lease::kKind).Path(options.ns, creates ? "" : options.name),
      .action = fmt::format("stand for leader by the Lease {}/{}", options.ns, options.name),
      .timeout = kLeaseRequestTimeout,
      .retry = false,
  };
}

}  // namespace

Elector::Elector(ElectionOptions options)
    : options_(std::move(options)),
      candidate_(options_.identity),
      thread_([this](const std::stop_token& stop) { Run(stop); }) {}

std::optional<std::stop_token> Elector::Term() const {
  const std::lock_guard lock(mutex_);
  if (!term_ || !candidate_.Leads(Clock::Real().Now())) return std::nullopt;
  return term_->get_token();
}

void Elector::Run(const std::stop_token& stop) {
  // A term must end on time, however long a request or a credential plugin takes.
  const std::jthread timekeeper([this](const std::stop_token& done) {
    while (Clock::Real().Sleep(kFollowTermEvery, done)) FollowTerm();
  });
  bool answered = false;
  Duration rest{};
  do {
    const Instant began = Clock::Real().Now();
    const Result<> round = Campaign(options_.client().Cancellable(stop));
    answered = answered || round.has_value();
    // A conflict is only a race that another candidate has won.
    if (!round && round.error().code != ErrorCode::kConflict && !stop.stop_requested()) {
      options_.on_error(round.error());
    }
    FollowTerm();
    rest = kCampaignEvery - Clock::Real().Since(began);
  } while (Clock::Real().Sleep(std::max(rest, kLeastCampaignRest), stop));

  if (!answered) return;
  if (const Result<> resigned = Resign(options_.client()); !resigned) {
    options_.on_error(resigned.error());
  }
}

Result<> Elector::Campaign(const Client& client) {
  // A leader renews in one request, so that a slow server leaves it the time to.
  if (const std::optional<Json> ours = ParseJson(std::exchange(stored_, ""))) {
    Result<> renewed = Stand(client, *ours);
    const auto is = [&](ErrorCode code) { return !renewed && renewed.error().code == code; };
    if (!is(ErrorCode::kConflict) && !is(ErrorCode::kNotFound)) return renewed;
  }
  const Result<Json> lease = ReadLease(client);
  RETURN_IF_ERROR(lease);
  return Stand(client, *lease);
}

Result<> Elector::Stand(const Client& client, const Json& lease) {
  const Result<Time> server_time = client.Now();
  RETURN_IF_ERROR(server_time);

  const Instant now = Clock::Real().Now();
  std::unique_lock lock(mutex_);
  const std::optional<Json> claim = candidate_.Claim(lease, now, *server_time);
  lock.unlock();
  if (!claim) return {};
  const Result<Json> stored = WriteLease(client, *claim);
  RETURN_IF_ERROR(stored);
  if (!StringAt(*stored, {"metadata", "resourceVersion"}).empty()) stored_ = DumpJson(*stored);
  lock.lock();
  candidate_.Won(now);
  return {};
}

Result<> Elector::Resign(const Client& client) {
  const Result<Json> lease = ReadLease(client);
  std::unique_lock lock(mutex_);
  const std::optional<Json> released = candidate_.Release(lease.value_or(Json()));
  lock.unlock();
  FollowTerm();
  RETURN_IF_ERROR(lease);
  if (released) RETURN_IF_ERROR(WriteLease(client, *released));
  return {};
}

void Elector::FollowTerm() {
  const std::lock_guard lock(mutex_);
  const bool leads = candidate_.Leads(Clock::Real().Now());
  if (leads == term_.has_value()) return;
  if (leads) {
    term_.emplace();
  } else {
    term_->request_stop();
    term_.reset();
  }
  options_.on_change(leads);
}

Result<Json> Elector::ReadLease(const Client& client) const {
  Result<Json> lease = client.FetchJson(LeaseRequest(options_, "GET"));
  if (!lease && lease.error().code == ErrorCode::kNotFound) {
    return Json{{"apiVersion", model::Lease::kKind->api_version},
                {"kind", "Lease"},
                {"metadata", {{"namespace", options_.ns}, {"name", options_.name}}}};
  }
  if (lease && StringAt(*lease, {"metadata", "resourceVersion"}).empty()) {
    return Fail({ErrorCode::kBadInput, "cannot read the Lease " + options_.ns + "/" + options_.name,
                 "the server's reply is not a Lease"});
  }
  return lease;
}

Result<Json> Elector::WriteLease(const Client& client, const Json& lease) const {
  const bool exists = !StringAt(lease, {"metadata", "resourceVersion"}).empty();
  Request request = LeaseRequest(options_, exists ? "PUT" : "POST");
  request.query = {{"fieldManager", std::string(model::kFieldManager)}};
  request.body = DumpJson(lease);
  return client.FetchJson(request);
}

std::string UniqueIdentity() {
  std::array<char, 256> host{};
  gethostname(host.data(), host.size() - 1);
  return fmt::format("{}_{:08x}", host.data(), std::random_device()());
}

}  // namespace truestatus::kube
