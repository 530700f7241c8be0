#include "kube/lease.h"

#include <algorithm>

#include "base/json.h"

namespace truestatus::kube {
namespace {

constexpr int64_t kLongestLease = 3600;

// A Lease's times have exactly six fractional digits.
std::string MicroTime(Time time) {
  std::string text = FormatTime(time);
  return text.insert(text.size() - 1, ".000000");
}

std::string HolderOf(const Json& lease) { return StringAt(lease, {"spec", "holderIdentity"}); }

}  // namespace

std::optional<Json> Candidate::Claim(const Json& lease, Instant now, Time server_time) {
  // A Lease that someone has deleted stays its last holder's, who does not know of that yet.
  const std::string version = StringAt(lease, {"metadata", "resourceVersion"});
  if (version != seen_version_) seen_since_ = now;
  seen_version_ = version;
  if (!version.empty()) {
    seen_holder_ = HolderOf(lease);
    seen_duration_ = Seconds(std::clamp(IntegerAt(lease, {"spec", "leaseDurationSeconds"}),
                                        kLeaseDuration.count(), kLongestLease));
  }
  if (seen_holder_ != identity_) term_ends_ = {};
  const bool theirs = !seen_holder_.empty() && seen_holder_ != identity_;
  if (theirs && now - seen_since_ < seen_duration_) return std::nullopt;

  Json claim = lease;
  if (HolderOf(lease) != identity_) {
    const int64_t transitions = IntegerAt(lease, {"spec", "leaseTransitions"}, -1);
    claim["spec"] = {{"holderIdentity", identity_},
                     {"acquireTime", MicroTime(server_time)},
                     {"leaseTransitions", std::clamp<int64_t>(transitions, -1, INT32_MAX - 1) + 1}};
  }
  claim["spec"]["leaseDurationSeconds"] = kLeaseDuration.count();
  claim["spec"]["renewTime"] = MicroTime(server_time);
  return claim;
}

std::optional<Json> Candidate::Release(const Json& lease) {
  term_ends_ = {};
  if (HolderOf(lease) != identity_) return std::nullopt;
  Json released = lease;
  released["spec"]["holderIdentity"] = "";
  released["spec"]["leaseDurationSeconds"] = 1;
  return released;
}

}  // namespace truestatus::kube
