#include "dump/phantoms.h"

#include <gtest/gtest.h>

#include "support/objects.h"

namespace truestatus::dump {
namespace {

TEST(SetAsidePhantomsTest, TakesOnlyWhatTheApiShouldHave) {
  using enum model::Extent;
  const struct {
    const char* name;
    model::Extent listed;
    void (*change)(model::Pod&);
    bool phantom;
  } cases[] = {
      {"missing from a whole list", kProven, [](model::Pod&) {}, true},
      {"a selector may have left it out", kAssumed, [](model::Pod&) {}, false},
      {"ahead of etcd", kAssumed, [](model::Pod& pod) { pod.meta.resource_version = 101; }, true},
      {"no pods were listed", kAbsent, [](model::Pod& pod) { pod.meta.resource_version = 101; },
       false},
      {"another has its name", kAssumed, [](model::Pod& pod) { pod.meta.name = Symbol("web"); },
       true},
      {"the API has it", kProven,
       [](model::Pod& pod) {
         pod.meta.name = Symbol("web");
         pod.meta.uid = Symbol("uid-web");
       },
       false},
      {"younger than the list may be", kProven,
       [](model::Pod& pod) { pod.meta.created = kNow - 1min; }, false},
      {"being deleted", kProven, [](model::Pod& pod) { pod.meta.deleted = kNow; }, false},
      {"static", kProven,
       [](model::Pod& pod) {
         pod.meta.annotations = {{model::annotation::kConfigSource, "file"}};
       },
       false},
  };
  for (const auto& want : cases) {
    model::Pod known = ReadyPod("web");
    known.meta.resource_version = 100;
    known.meta.touched = kNow;
    model::Cluster cluster;
    cluster.Put(known);
    cluster.coverage.Listed(model::Pod::kKind, "shop", want.listed);
    model::Pod copy = ReadyPod("ghost");
    copy.meta.resource_version = 50;
    copy.meta.annotations = {{model::annotation::kConfigSource, "api"}};
    want.change(copy);

    std::unordered_map<model::ObjectKey, model::Pod> copies{{KeyOf(copy), copy}};
    SetAsidePhantoms(copies, cluster);

    EXPECT_EQ(cluster.phantom_pods.contains(KeyOf(copy)), want.phantom) << want.name;
    EXPECT_EQ(copies.empty(), want.phantom) << want.name;
  }
}

}  // namespace
}  // namespace truestatus::dump
