#include "kube/lease.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <array>

#include "base/json.h"

namespace truestatus::kube {
namespace {

constexpr Time kLeaseTime{Seconds(1'800'000'000)};

Instant AtSecond(int second) { return Instant(Seconds(1000 + second)); }

// An API server's one Lease: a write succeeds only on the version that it was made from.
class StoredLease {
 public:
  const Json& Read() const { return lease_; }
  void Delete() { lease_ = Json::object(); }

  bool Write(Json lease) {
    const JsonPath version{"metadata", "resourceVersion"};
    if (StringAt(lease, version) != StringAt(lease_, version)) return false;
    lease["metadata"]["resourceVersion"] = std::to_string(++version_);
    lease_ = std::move(lease);
    return true;
  }

  bool Campaign(Candidate& candidate, int second) {
    const std::optional<Json> claim = candidate.Claim(lease_, AtSecond(second), kLeaseTime);
    if (claim && Write(*claim)) candidate.Won(AtSecond(second));
    return candidate.Leads(AtSecond(second));
  }

 private:
  Json lease_ = Json::object();
  int version_ = 0;
};

TEST(CandidateTest, TakesALeaseOnlyOnceItHasStoodStillForItsDuration) {
  StoredLease stored;
  Candidate first("first");
  Candidate second("second");
  EXPECT_TRUE(stored.Campaign(first, 0));
  EXPECT_EQ(StringAt(stored.Read(), {"spec", "renewTime"}), "2027-01-15T08:00:00.000000Z");
  EXPECT_FALSE(stored.Campaign(second, 1));
  EXPECT_TRUE(stored.Campaign(first, 9));
  EXPECT_FALSE(stored.Campaign(second, 10));
  EXPECT_TRUE(first.Leads(AtSecond(18)));
  EXPECT_FALSE(first.Leads(AtSecond(19)));
  EXPECT_FALSE(stored.Campaign(second, 24));
  EXPECT_TRUE(stored.Campaign(second, 25));
  EXPECT_EQ(IntegerAt(stored.Read(), {"spec", "leaseTransitions"}), 1);
  EXPECT_FALSE(stored.Campaign(first, 26));
}

TEST(CandidateTest, AReleasedLeaseIsTakenAtOnce) {
  StoredLease stored;
  Candidate first("first");
  Candidate second("second");
  ASSERT_TRUE(stored.Campaign(first, 0));
  EXPECT_FALSE(second.Release(stored.Read()));
  ASSERT_TRUE(stored.Write(first.Release(stored.Read()).value_or(Json())));
  EXPECT_FALSE(first.Leads(AtSecond(1)));
  EXPECT_TRUE(stored.Campaign(second, 1));
}

TEST(CandidateTest, ADeletedLeaseStaysItsHolders) {
  StoredLease stored;
  Candidate first("first");
  Candidate second("second");
  ASSERT_TRUE(stored.Campaign(first, 0));
  ASSERT_FALSE(stored.Campaign(second, 1));
  stored.Delete();
  EXPECT_FALSE(stored.Campaign(second, 2));
  EXPECT_TRUE(stored.Campaign(first, 3));
}

// Each claim is planned at one moment, and stored or refused at any later one.
TEST(CandidateTest, NoTwoEverLeadAtOnce) {
  EXPECT_TRUE(rc::check([] {
    StoredLease stored;
    std::array candidates{Candidate("a"), Candidate("b"), Candidate("c")};
    std::array<std::optional<Json>, 3> in_flight;
    std::array<int, 3> sent{};
    int now = 0;
    for (int step = 0; step < 60; ++step) {
      const auto who = *rc::gen::element<size_t>(0, 1, 2);
      now += *rc::gen::element(0, 1, 2, 9, 14);
      if (const std::optional<Json> claim = std::exchange(in_flight[who], std::nullopt)) {
        if (stored.Write(*claim)) candidates[who].Won(AtSecond(sent[who]));
      } else {
        in_flight[who] = candidates[who].Claim(stored.Read(), AtSecond(now), kLeaseTime);
        sent[who] = now;
      }
      const auto leads = [&](const Candidate& one) { return one.Leads(AtSecond(now)); };
      RC_ASSERT(std::ranges::count_if(candidates, leads) <= 1);
    }
  }));
}

}  // namespace
}  // namespace truestatus::kube
