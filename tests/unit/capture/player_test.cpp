#include "capture/player.h"

#include <gmock/gmock.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <set>
#include <sstream>

#include "base/json.h"
#include "capture/recorder.h"
#include "capture/whole_file.h"
#include "dump/reader.h"
#include "kinds/deployment/deployment.h"
#include "support/source.h"
#include "verify/chain.h"

namespace truestatus::capture {
namespace {

using model::Kind;
using model::Symbol;
using testing::HasSubstr;

std::string Contents(const std::filesystem::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

Result<Capture> Replay(std::string_view bytes) {
  Player player;
  RETURN_IF_ERROR(dump::Reader(&player).Read({"file", "/file", true}, dump::SourceOf(bytes)));
  if (!player.ended()) return decode::Malformed("it was read as a dump");
  return std::move(player).Finish();
}

// Records a kubectl list as a live check would have read it, into `examination` and the result.
std::string Record(const Json& list, const live::Request& request,
                   verify::Examination& examination) {
  std::string file;
  Recorder recorder(request, [&](std::string_view bytes) -> Result<> {
    file += bytes;
    return {};
  });
  model::Cluster& cluster = examination.cluster;
  decode::Decoder decoder;
  for (const Json& item : ArrayAt(list, {"items"})) {
    const std::optional<Kind> kind = model::KindOf(StringAt(item, {"kind"}));
    if (!kind) continue;
    const std::string json = DumpJson(item);
    const model::Object object = decoder.Object(json, *kind).value();
    recorder.Put(object, json);
    cluster.Put(object);
    cluster.coverage.Listed(*kind, "", model::Extent::kProven);
  }
  examination.options.now = cluster.newest_event().time();
  verify::JudgeAll(cluster, {}, examination.options, &examination.sightings);
  examination.options.now += examination.options.grace;
  EXPECT_TRUE(recorder.Finish(examination));
  return file;
}

// Every verdict, and every field that went into one.
std::multiset<std::string> Conclusions(verify::Examination& examination) {
  examination.options.keep_derivations = true;
  const verify::Judge judge(examination.cluster, examination.options, &examination.sightings);
  std::multiset<std::string> lines;
  for (const model::ObjectKey& unit : verify::UnitsIn(examination.cluster, {})) {
    for (const verify::Judgement& one : judge(unit).objects) {
      const std::string name = one.object.key.str() + " ";
      lines.insert(name + std::string(Name(one.verdict)));
      for (const verify::Field& field : one.compared) {
        lines.insert(name + field.path + verify::ToText(field.reported) +
                     verify::ToText(field.actual));
      }
      for (const verify::Finding& finding : one.findings) {
        lines.insert(name + finding.summary + FormatTime(finding.since.value_or(Time())) +
                     (finding.cause ? finding.cause->instance : ""));
      }
    }
  }
  return lines;
}

// This fails when decode/ comes to read a field that the allow-list lacks.
TEST(PlayerTest, EveryRecordedClusterKeepsItsVerdicts) {
  size_t compared = 0;
  for (const auto& entry : std::filesystem::directory_iterator("tests/cases")) {
    const std::optional<Json> list = ParseJson(Contents(entry.path() / "cluster.json"));
    // A capture is of a live server, and these come from long before 1.23.
    if (!list || entry.path().filename().string().starts_with("report-")) continue;
    verify::Examination live;
    Capture replayed = Replay(Record(*list, {}, live)).value();
    EXPECT_EQ(Conclusions(replayed.examination), Conclusions(live)) << entry.path();
    ++compared;
  }
  EXPECT_GT(compared, 10);
}

TEST(PlayerTest, KeepsTheRequestTheGapsAndTheProofs) {
  const model::Selector selector{{{"app", "web"}},
                                 {{Symbol("tier"), model::Operator::kNotIn, {Symbol("db")}}}};
  const live::Request request{
      .scope = {"shop", {{kinds::Deployment::kKind, "web", "bank"}}, selector},
      .grace = Seconds(7),
      .ignores = {{"pod-*", "pod", "shop", "web-*"}}};
  verify::Examination live;
  live.cluster.server_version = "v1.34.3";
  const Time takeover = ParseTime("2026-03-01T10:00:00Z").value();
  live.sightings.RecordTakeover(takeover);
  live.cluster.coverage.Failed(model::Node::kKind, "", "forbidden");
  const model::ObjectKey pod{model::Pod::kKind, Symbol("shop"), Symbol("web-1")};
  live.cluster.stale_caches = {{"10.0.0.2:6443",
                                "pods",
                                model::Staleness::kHole,
                                "shop/web-1",
                                "9",
                                "5",
                                Seconds(12),
                                model::Pod::kKind,
                                {pod}}};

  const auto [examination, scope] = Replay(Record(Json(), request, live)).value();

  EXPECT_EQ(scope.ns, "shop");
  EXPECT_EQ(scope.selector, selector);
  EXPECT_THAT(scope.targets,
              testing::ElementsAre(testing::FieldsAre(kinds::Deployment::kKind, "web", "bank")));
  EXPECT_EQ(examination.options.grace, Seconds(7));
  EXPECT_THAT(examination.options.ignores,
              testing::ElementsAre(testing::FieldsAre("pod-*", "pod", "shop", "web-*")));
  EXPECT_EQ(examination.cluster.server_version, "v1.34.3");
  EXPECT_THAT(examination.sightings.takeovers(), testing::ElementsAre(takeover));
  EXPECT_EQ(examination.cluster.coverage.Failures(), live.cluster.coverage.Failures());
  ASSERT_EQ(examination.cluster.stale_caches.size(), 1);
  const model::StaleCache& proof = examination.cluster.stale_caches.front();
  EXPECT_EQ(proof.staleness, model::Staleness::kHole);
  EXPECT_EQ(proof.kind, model::Pod::kKind);
  EXPECT_EQ(proof.differing, std::vector{pod});
}

TEST(PlayerTest, OpensAFileOfVersion1) {
  auto [examination, scope] = Replay(Contents(TEST_DATA_DIR "/capture-v1.gz")).value();
  const verify::Report report =
      verify::JudgeAll(examination.cluster, scope, examination.options, &examination.sightings);
  ASSERT_FALSE(report.findings.empty());
  EXPECT_EQ(report.findings.front().verdict, verify::Verdict::kWrong);
  EXPECT_EQ(report.findings.front().blame, (verify::Blame{"kube-apiserver", "10.77.0.2:6443"}));
}

TEST(PlayerTest, NoCutOffFileOpens) {
  const std::string plain = R"({"kind":"truestatus-capture","version":1,"graceSeconds":30}
{"kind":"look","now":"2026-03-01T10:00:00Z"}
{"kind":"end","now":"2026-03-01T10:00:00Z"})";
  verify::Examination live;
  const std::string path = testing::TempDir() + "whole-" + std::to_string(getpid()) + ".capture.gz";
  WholeFile file(path);
  ASSERT_TRUE(file.Open() && file.Append(Record(Json(), {}, live)) && file.Commit());
  const std::string gzipped = Contents(path);
  std::filesystem::remove(path);
  for (const std::string& whole : {gzipped, plain}) {
    EXPECT_TRUE(Replay(whole));
    for (size_t size = 2; size < whole.size(); ++size) {
      const Result<Capture> cut = Replay(whole.substr(0, size));
      ASSERT_FALSE(cut) << size;
      EXPECT_THAT(cut.error().cause, HasSubstr("cut off"));
    }
  }
}

TEST(PlayerTest, SaysWhatIsWrongWithAFile) {
  const std::string head = R"({"kind":"truestatus-capture","version":1,"graceSeconds":30})"
                           "\n";
  const std::string end = R"({"kind":"end","now":"2026-03-01T10:00:00Z"})"
                          "\n";
  const std::pair<std::string, std::string_view> cases[] = {
      {R"({"kind":"truestatus-capture","version":2})"
       "\n",
       "version 2"},
      {head + "{]\n" + end, "line 2: it is not a JSON object"},
      {end, "first record is missing"},
      {head + head + end, "line 2: a second capture"},
      {head + R"(x{"type":"DELETED","object":{"apiVersion":"v1"}})" + "\n" + end, "line 2: "},
      {head + R"({"type":"ADDED","object":{"kind":"Secret"}})"
              "\n",
       "line 2: 'kind' should be"},
      {head + R"({"kind":"end"})"
              "\n",
       "'now' should be a time"},
      {head + end + head, "line 3: other data follows"},
  };
  for (const auto& [bytes, cause] : cases) {
    const Result<Capture> capture = Replay(bytes);
    ASSERT_FALSE(capture) << cause;
    EXPECT_THAT(capture.error().cause, HasSubstr(cause));
  }
}

TEST(IsCaptureTest, KnowsOnlyWhatWriteMakes) {
  EXPECT_TRUE(IsCapture(TEST_DATA_DIR "/capture-v1.gz"));
  EXPECT_FALSE(IsCapture("tests/cases/look-alikes/cluster.json.gz"));
  EXPECT_FALSE(IsCapture("tests/cases/stuck-not-ready/cluster.json"));
  EXPECT_FALSE(IsCapture("tests/cases"));
}

}  // namespace
}  // namespace truestatus::capture
