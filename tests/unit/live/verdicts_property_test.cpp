#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <set>
#include <sstream>

#include "base/json.h"
#include "dump/dump.h"
#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/disruption_budget/disruption_budget.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "live/verdicts.h"
#include "report/json.h"
#include "support/sample.h"

// A missed dependency shows only where a change turns a status that was right. So the events start
// from a real cluster whose statuses are right, and can put each object back as it was.
namespace truestatus::live {
namespace {

using model::Kind;
using model::Truth;

struct Capture {
  Time now;
  std::vector<model::Object> objects;
  std::vector<std::string> namespaces;
};

Capture CaptureOf(const model::Cluster& cluster) {
  Capture capture{cluster.newest_event().time()};
  std::set<model::ObjectKey> keys;
  for (const model::Kind kind : model::AllKinds()) {
    cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
      keys.insert({kind, meta.ns, meta.name});
    });
  }
  std::set<std::string> namespaces;
  for (const model::ObjectKey& key : keys) {
    if (auto object = cluster.Copy(key)) capture.objects.push_back(std::move(*object));
    if (key.kind == model::Pod::kKind) namespaces.insert(key.ns.str());
  }
  capture.namespaces.assign(namespaces.begin(), namespaces.end());
  return capture;
}

size_t AnyBelow(size_t limit) {
  return *rc::gen::resize(rc::kNominalSize, rc::gen::inRange<size_t>(0, limit));
}

Truth Flipped(Truth truth) { return model::TruthOf(truth != Truth::kTrue); }

// Changes one field, taking values from `other`, an object of the same kind.
struct Alter {
  Time now;

  template <typename... Types>
  void AnyOf(model::Object& object, const model::Object& other) const {
    ((object.As<Types>() != nullptr ? (*this)(*object.As<Types>(), *other.As<Types>()) : void()),
     ...);
  }
  void operator()(model::Pod& pod, const model::Pod& other) const {
    const size_t choice = AnyBelow(5);
    if (choice == 0) pod.phase = *rc::gen::element(model::Phase::kFailed, other.phase);
    if (choice == 1) pod.node = other.node;
    if (choice == 2) pod.ipv4 = other.ipv4;
    if (choice == 3) pod.ready = {Flipped(pod.ready.status), {}, now};
    if (choice == 4) pod.ready.since = now;
  }
  void operator()(model::Node& node, const model::Node& other) const {
    const size_t choice = AnyBelow(3);
    if (choice == 0) node.taints = other.taints;
    if (choice == 1) node.ready = {node.ready.type, Flipped(node.ready.status), {}, {}, now, now};
    if (choice == 2) node.ready.updated = now;
  }
  void operator()(model::Lease& lease, const model::Lease& /*other*/) const {
    lease.renewed = now;
    if (AnyBelow(4) == 0) lease.acquired = now;
  }
  void operator()(kinds::Service& service, const kinds::Service& other) const {
    service.selector = other.selector;
  }
  void operator()(kinds::Endpoints& endpoints, const kinds::Endpoints& other) const {
    endpoints.subsets = other.subsets;
  }
  void operator()(kinds::EndpointSlice& slice, const kinds::EndpointSlice& other) const {
    slice.group = other.group;
  }
  template <typename T>
  void operator()(T& object, const T& other) const {
    const size_t choice = AnyBelow(3);
    if constexpr (requires { object.status; }) {
      if (choice == 0) object.status = other.status;
    }
    if constexpr (requires { object.replicas; }) object.replicas += choice == 1 ? 1 : 0;
    if constexpr (requires { object.min_ready; }) object.min_ready += Seconds(choice == 2 ? 20 : 0);
  }
};

// One namespace of the capture, under an Verdicts and under a full recount.
class Trial {
 public:
  Trial(const Capture& capture, const std::string& ns, std::string scope)
      : scope_{.ns = std::move(scope)}, options_{.now = capture.now} {
    for (const model::Object& object : capture.objects) {
      const Kind kind = model::KindOf(object);
      if (kind != model::Node::kKind && kind != model::Lease::kKind &&
          model::MetaOf(object).ns != ns)
        continue;
      originals_.push_back(&object);
      cluster_.Put(object);
    }
  }

  void Step() {
    const model::Object& original = *originals_[AnyBelow(originals_.size())];
    const model::ObjectKey key = model::KeyOf(original);
    switch (AnyBelow(10)) {
      case 0:
        return Change(key, nullptr);
      case 1:
      case 2:
        return Change(key, &original);
      case 3:
      case 4:
        return PassTime();
      case 5:
        return AnyBelow(4) == 0 ? TurnCoverage(key.kind) : Change(key, &original);
      default:
        const model::Object altered = Altered(cluster_.Copy(key).value_or(original));
        return Change(key, &altered);
    }
  }

  void RequireEqualVerdicts() {
    story_ += "judge\n";
    verdicts_.Judge(options_.now);
    const verify::Report recount = verify::JudgeAll(cluster_, scope_, options_, &sightings_);
    // A recount does not visit a unit that is gone, so it would never forget that unit's past.
    const verify::Judge judge(cluster_, options_, &sightings_);
    const verify::Sightings earlier = sightings_;
    for (const auto& [unit, seen] : earlier.by_unit()) judge(unit);
    options_.watched = true;

    std::ostringstream incremental;
    std::ostringstream full;
    report::WriteJson(incremental, verdicts_.MakeReport([](const auto& /*unit*/) { return true; }));
    report::WriteJson(full, recount);
    if (incremental.str() == full.str()) return;
    RC_FAIL(story_ + DumpJson(Json::diff(Json::parse(incremental.str()), Json::parse(full.str()))));
  }

 private:
  void Change(const model::ObjectKey& key, const model::Object* next) {
    story_ += (next != nullptr ? "put " : "delete ") + key.ns.str() + " " + key.str() + "\n";
    verdicts_.Before(key, next);
    next != nullptr ? cluster_.Put(*next) : cluster_.Erase(key);
    verdicts_.After(key);
  }

  model::Object Altered(model::Object object) const {
    std::vector<const model::Object*> alike;
    std::ranges::copy_if(originals_, std::back_inserter(alike),
                         [&](const auto* one) { return KindOf(*one) == KindOf(object); });
    const model::Object& other = *alike[AnyBelow(alike.size())];
    model::Meta& meta = model::MetaOf(object);
    const size_t choice = AnyBelow(10);
    if (choice == 0) meta.labels = model::MetaOf(other).labels;
    if (choice == 1) meta.owner = model::MetaOf(other).owner;
    if (choice == 2) meta.deleted = options_.now;
    if (choice == 3) meta.uid = model::Symbol(meta.uid.str() + "+");
    if (choice > 3) {
      Alter{options_.now}
          .AnyOf<model::Pod, model::Node, model::Lease, kinds::ReplicaSet,
                 kinds::ReplicationController, kinds::Deployment, kinds::DaemonSet,
                 kinds::StatefulSet, kinds::Job, kinds::PodDisruptionBudget, kinds::Service,
                 kinds::Endpoints, kinds::EndpointSlice>(object, other);
    }
    return object;
  }

  // Usually with heartbeats, or every node would soon be silent.
  void PassTime() {
    const int seconds = *rc::gen::element(1, 4, 9, 31, 70);
    story_ += "wait " + std::to_string(seconds) + "\n";
    options_.now += Seconds(seconds);
    if (AnyBelow(3) == 0) return;
    for (const model::Lease* held : cluster_.All<model::Lease>()) {
      model::Object lease = *held;
      lease.As<model::Lease>()->renewed = options_.now;
      Change(model::KeyOf(lease), &lease);
    }
  }

  void TurnCoverage(Kind kind) {
    story_ += "turn the coverage of " + std::string(kind->plural) + "\n";
    if (cluster_.coverage.Of(kind, "") == model::Extent::kProven) {
      cluster_.coverage.Failed(kind, "", "forbidden");
    } else {
      cluster_.coverage.Listed(kind, "", model::Extent::kProven);
    }
    verdicts_.CoverageChanged(kind);
  }

  verify::Scope scope_;
  verify::Options options_;
  model::Cluster cluster_ = ListedCluster();
  Verdicts verdicts_{cluster_, scope_.ns, options_, [](const verify::Finding&) {}};
  verify::Sightings sightings_;
  std::vector<const model::Object*> originals_;
  std::string story_;
};

TEST(VerdictsPropertyTest, EqualsAFullRecountAfterAnyEvents) {
  const auto read = dump::Read(std::vector<std::string>{"tests/cases/look-alikes/cluster.json.gz"});
  ASSERT_TRUE(read) << Describe(read.error());
  const Capture capture = CaptureOf(read->cluster);
  EXPECT_TRUE(rc::check([&] {
    const std::string& ns = capture.namespaces[AnyBelow(capture.namespaces.size())];
    Trial trial(capture, ns, AnyBelow(3) == 0 ? ns : "");
    trial.RequireEqualVerdicts();
    for (size_t steps = AnyBelow(40); steps > 0; --steps) {
      trial.Step();
      if (AnyBelow(3) != 2) trial.RequireEqualVerdicts();
    }
    trial.RequireEqualVerdicts();
  }));
}

}  // namespace
}  // namespace truestatus::live
