#include "dump/reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>

#include <string>
#include <utility>
#include <vector>

#include "support/source.h"

namespace truestatus::dump {
namespace {

using model::Extent;
using model::Kind;
using Files = std::vector<std::pair<std::string, std::string>>;

// As a raw list has it, with no kind.
std::string RawPod(const std::string& name, const std::string& ns = "shop", int version = 1,
                   const std::string& more = "") {
  return R"({"metadata": {"name": ")" + name + R"(", "namespace": ")" + ns + R"(", "uid": "u-)" +
         name + R"(", "resourceVersion": ")" + std::to_string(version) + "\"" + more +
         R"(}, "spec": {"containers": [{"name": "c"}]}, "status": {"phase": "Running"}})";
}

std::string RawList(const std::string& items, const std::string& kind = "PodList",
                    const std::string& more = "") {
  return R"({"kind": ")" + kind + R"(", "metadata": {"resourceVersion": "9")" + more +
         R"(}, "items": [)" + items + "]}\n";
}

std::string KubectlList(const std::string& items) {
  return R"({"apiVersion": "v1", "items": [)" + items + R"(], "kind": "List"})";
}

std::string Watched(const std::string& type, const std::string& object) {
  return R"({"type": ")" + type + R"(", "object": )" + object + "}\n";
}

Dump ReadFolder(const Files& files) {
  Reader reader;
  for (const auto& [path, text] : files)
    EXPECT_TRUE(reader.Read({path, "/" + path}, SourceOf(text)));
  return std::move(reader).Finish().value();
}

const model::Pod* PodIn(const Dump& dump, std::string_view name) {
  return dump.cluster.Find<model::Pod>(model::Symbol("shop"), model::Symbol(name));
}

TEST(ReaderTest, CoverageFollowsTheLayout) {
  const std::string pod = RawPod("a");
  const std::string sos = "sos_commands/kubernetes/kubectl_get_-o_json_";
  const std::string nodes = RawList("", "NodeList");
  const std::string events =
      RawList(R"({"metadata": {"name": "e", "namespace": "shop"}})", "EventList");
  const std::string service =
      R"({"kind": "Service", "metadata": {"name": "s", "namespace": "shop"}, "spec": {"type": "ClusterIP"}},)";
  const struct {
    std::string path;
    std::string text;
    Extent pods_in_shop;
  } cases[] = {
      {"all.json", KubectlList(pod), Extent::kAssumed},
      {"all.json", KubectlList(service + RawPod("a", "x")), Extent::kAbsent},
      {"all.json", KubectlList(service + RawPod("a", "x") + "," + RawPod("a", "y")),
       Extent::kAssumed},
      {"all.json", KubectlList(RawPod("a", "")), Extent::kAbsent},
      {"raw.json", RawList(pod), Extent::kAssumed},
      {"shop/pods.json", RawList(pod), Extent::kProven},
      {"shop/pods.json", RawList(""), Extent::kProven},
      {"shop/pods.json", R"({"metadata": {"resourceVersion": "9"}, "items": null})",
       Extent::kProven},
      {"shop/pods.json", KubectlList(pod), Extent::kAssumed},
      {"shop/pods.json", RawList(pod, "PodList", R"(, "continue": "x")"), Extent::kAssumed},
      {"shop/pods.json", RawList(pod + "," + RawPod("b", "x")), Extent::kAssumed},
      {"shop/pods.json", RawList("", "ServiceList"), Extent::kAbsent},
      {"namespaces/shop/core/pods.yaml", "---\nitems: []\nkind: PodList\n", Extent::kProven},
      {"shop/pods.yaml", "items: null\nkind: PodList\nmetadata: {resourceVersion: '9'}\n",
       Extent::kProven},
      {"shop/pods.yaml", "kind: PodList\nmetadata: {resourceVersion: '9'}\nitems:\n",
       Extent::kAbsent},
      {"shop/pods.yaml", "kind: PodList\nmetadata: {resourceVersion: '9'}\nitems:\n- " + pod,
       Extent::kAssumed},
      {"namespaces/shop/pods/a/a.yaml", pod, Extent::kAssumed},
      {"namespaces/shop/pods/a/c/c/logs/current.log", pod, Extent::kAbsent},
      {"cluster-resources/pods/shop.json", "[" + pod + "]", Extent::kProven},
      {sos + "--namespace_shop_pods", KubectlList(""), Extent::kProven},
      {sos + "--all-namespaces_pods", KubectlList(""), Extent::kProven},
      {sos + "--namespace_shop_pods_-l_app", KubectlList(pod), Extent::kAssumed},
      {sos + "--namespace_pods_services", KubectlList(""), Extent::kAbsent},
      {"stdout.txt", nodes + events + RawList(""), Extent::kProven},
      {"stdout.txt", nodes + events + RawList("", "EventList") + RawList(""), Extent::kAbsent},
  };
  for (const auto& [path, text, extent] : cases) {
    EXPECT_EQ(ReadFolder({{path, text}}).cluster.coverage.Of(model::Pod::kKind, "shop"), extent)
        << path << ": " << text;
  }
}

TEST(ReaderTest, OnlyAFileThatShouldHaveHeldObjectsIsAGap) {
  const std::string list = KubectlList(RawPod("a") + "," + RawPod("b"));
  const struct {
    std::string path;
    std::string text;
    std::string reason;
  } cases[] = {
      {"cluster-resources/pods/shop.json", "", "unreadable"},
      {"cluster-resources/pods-errors.json", R"({"shop": "pods is forbidden"})", "forbidden"},
      {"sos_commands/kubernetes/kubectl_get_-o_json_-n_shop_pods", "error: timeout", "unreadable"},
      {"saved", list.substr(0, list.size() - 40), "unreadable"},
      {"saved.json", list.substr(0, 40), "unreadable"},
      {"saved.json", "Error from server (Forbidden): no\n" + list, "failed"},
      {"page.json", RawList(RawPod("a"), "PodList", R"(, "continue": "x")"), "partial"},
      {"expect.json", R"({"wrong": ["Pod/shop/a"], "items": [1, "two"], "now": "2030"})", ""},
      {"notes.txt", "note: a: b\n{", ""},
      {"app.yaml", "kind: Deployment\nmetadata: {name: a}\nspec: {replicas: many}\n", "not-listed"},
      {"kubeconfig", "apiVersion: v1\nkind: Config\nclusters: []\n", ""},
      {"mail.txt", "> apiVersion: v1\n> kind: Pod\n", "unreadable"},
      {"wrapped.json", R"({"body": {"apiVersion": "v1", "kind": "Pod"}})", "unreadable"},
  };
  for (const auto& [path, text, reason] : cases) {
    const std::vector<model::Gap> gaps = ReadFolder({{path, text}}).cluster.coverage.Failures();
    ASSERT_EQ(gaps.size(), reason.empty() ? 0 : 1) << path;
    if (gaps.empty()) continue;
    EXPECT_EQ(gaps[0].reason, reason) << path;
    EXPECT_THAT(gaps[0].detail, testing::HasSubstr(path));
  }
}

TEST(ReaderTest, TheNewestCopyWinsInEitherOrder) {
  const std::string leaving =
      R"(, "deletionTimestamp": "2026-03-01T10:00:00Z", "deletionGracePeriodSeconds": 0)";
  Files files{{"list", KubectlList(RawPod("a", "shop", 5) + "," + RawPod("b", "shop", 5) + "," +
                                   RawPod("c", "shop", 9))},
              {"watch", Watched("MODIFIED", RawPod("a", "shop", 6)) +
                            Watched("DELETED", RawPod("b", "shop", 7)) +
                            Watched("DELETED", RawPod("c", "shop", 8))},
              {"plain watch", RawPod("d", "shop", 2) + RawPod("d", "shop", 3, leaving)}};
  for (int order = 0; order < 2; ++order, std::swap(files[0], files[1])) {
    const Dump dump = ReadFolder(files);
    EXPECT_EQ(dump.cluster.Count(model::Pod::kKind), 2);
    EXPECT_EQ(PodIn(dump, "a")->meta.resource_version, 6);
    EXPECT_NE(PodIn(dump, "c"), nullptr);
  }
}

TEST(ReaderTest, AListOutranksAPodsOwnFileOfTheSameVersion) {
  const std::string listed = RawList(RawPod("a", "shop", 1, R"(, "generation": 7)"));
  const Dump dump = ReadFolder(
      {{"namespaces/shop/core/pods.yaml", listed}, {"namespaces/shop/pods/a/a.yaml", RawPod("a")}});
  EXPECT_EQ(PodIn(dump, "a")->meta.generation, 7);
}

TEST(ReaderTest, TextIsTheSameHoweverItsBytesArrive) {
  using namespace std::string_view_literals;
  const std::pair<std::string_view, std::string_view> cases[] = {
      {"caf\xC3\xA9 \xF0\x9F\x98\x80", "caf\u00E9 \U0001F600"},
      {"caf\xE9 \xFF!\xC3", "caf\uFFFD \uFFFD!\uFFFD"},
      {"\xFF\xFEx\0\x3D\xD8\x00\xDE\x00\xDCy\0"sv, "x\U0001F600\uFFFDy"},
      {"\xFE\xFF\0x\0\xE9"sv, "x\u00E9"},
      {"\xFF\xFE\0\0x\0\0\0"sv, "x"},
      {"\x1B[1;39m{\x1B[0m[1m\x1B[K\n", "{[1m\n"},
  };
  for (const auto& [bytes, want] : cases) {
    for (const size_t step : {1, 3, 64}) {
      Input input([step, source = SourceOf(bytes)](std::span<char> buffer) {
        return source(buffer.first(step));
      });
      EXPECT_EQ(Input(AsText(input)).Peek(Input::kLongestPeek), want) << step;
    }
  }
}

TEST(ReaderTest, RedactionNeitherMergesObjectsNorAssignsOwners) {
  const auto node = [](const std::string& uid) {
    return R"({"kind": "Node", "status": {"nodeInfo": {}}, "metadata": {"name": "***HIDDEN***", "uid": ")" +
           uid + "\"}}";
  };
  EXPECT_EQ(
      ReadFolder({{"a", node("1") + node("2") + node("2")}}).cluster.Count(model::Node::kKind), 2);
  const std::string owner =
      R"(, "ownerReferences": [{"controller": true, "name": "a", "uid": "***HIDDEN***"}])";
  const Dump dump = ReadFolder({{"shop/pods.json", RawList(RawPod("a", "shop", 1, owner))}});
  EXPECT_EQ(dump.cluster.coverage.GapIn(model::Pod::kKind, "shop").reason, "redacted");
}

TEST(ReaderTest, AKubeletsCopyNeverStandsForTheApis) {
  const auto from = [](const std::string& source) {
    return R"(, "annotations": {"kubernetes.io/config.source": ")" + source + "\"}";
  };
  const std::string kubelet = RawList(RawPod("a", "shop", 8, from("api")) + "," +
                                      RawPod("static", "shop", 0, from("file")));
  const Dump alone = ReadFolder({{"pods", kubelet}});
  EXPECT_EQ(alone.cluster.Count(model::Pod::kKind), 2);
  EXPECT_EQ(alone.cluster.static_pods.size(), 1);
  EXPECT_EQ(alone.cluster.coverage.Of(model::Pod::kKind, "shop"), Extent::kAbsent);

  const Dump both = ReadFolder({{"shop/pods.json", RawList(RawPod("a"))}, {"pods", kubelet}});
  EXPECT_EQ(both.cluster.Count(model::Pod::kKind), 1);
  EXPECT_EQ(PodIn(both, "a")->meta.resource_version, 1);
}

TEST(ReaderTest, TakesTheCollectorsTimeAndVersion) {
  const std::string pods =
      RawList(RawPod("a", "shop", 1, R"(, "creationTimestamp": "2021-08-03T10:09:00Z")"));
  const struct {
    std::string path;
    std::string text;
    std::string time;
    std::string version;
  } cases[] = {
      {"timestamp", "2021-08-03 12:11:56.915 +0200 CEST m=+1.65\n2021-08-03 12:14:13 +0200 CEST\n",
       "2021-08-03T10:11:56Z", ""},
      {"sos_commands/date/date_--utc", "Fri Feb  4 07:23:39 PM UTC 2022\n", "2022-02-04T19:23:39Z",
       ""},
      {"sos_commands/date/date", "Fri Feb 11 19:23:39 CST 2022\n", "", ""},
      {"support-bundle-2021-08-03T10_11_00/cluster-resources/pods/shop.json", pods,
       "2021-08-03T10:11:00Z", ""},
      {"support-bundle-2021-08-03T12_11_00/cluster-resources/pods/shop.json", pods, "", ""},
      {"sos_commands/kubernetes/kubectl_version",
       "Client Version: v1.30.0\nServer Version: v1.29.4\n", "", "v1.29.4"},
      {"cluster-info/cluster_version.json", R"({"info": {"minor": "31", "gitVersion": "v1.31.2"}})",
       "", "v1.31.2"},
      {"version.yaml",
       "kind: ClusterVersion\nstatus: {history: [{version: 4.9.0}, {state: Completed, version: "
       "4.8.2}]}",
       "", "v1.21"},
  };
  for (const auto& [path, text, time, version] : cases) {
    const Dump dump = ReadFolder({{path, text}});
    EXPECT_EQ(dump.captured_at, ParseTime(time)) << path;
    EXPECT_EQ(dump.cluster.server_version, version) << path;
  }
}

}  // namespace
}  // namespace truestatus::dump
