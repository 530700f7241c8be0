#include "kube/watch_reader.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include "model/pod.h"

namespace truestatus::kube {
namespace {

using testing::ElementsAre;

struct RecordedEvents {
  std::vector<std::string> seen;
  DeltaSink sink = [this](const Delta& delta) {
    const std::string what = delta.type == Delta::kDeleted ? "deleted " : "changed ";
    seen.push_back(delta.type == Delta::kSkipped ? "skipped"
                                                 : what + model::MetaOf(*delta.object).name.str());
  };
};

std::string EventLine(const std::string& type, const std::string& name, int version) {
  return R"({"type":")" + type + R"(","object":{"metadata":{"namespace":"shop","name":")" + name +
         R"(","resourceVersion":")" + std::to_string(version) + "\"}}}\n";
}

TEST(WatchReaderTest, ReadsTheSameEventsWhereverTheBytesAreCut) {
  const std::string body = EventLine("ADDED", "a", 5) + EventLine("MODIFIED", "a", 6) + "\n" +
                           EventLine("DELETED", "a", 7) + EventLine("BOOKMARK", "", 9);
  for (size_t cut = 0; cut <= body.size(); ++cut) {
    WatchReader reader(model::Pod::kKind);
    RecordedEvents events;
    ASSERT_TRUE(reader.Feed(body.substr(0, cut), events.sink));
    ASSERT_TRUE(reader.Feed(body.substr(cut), events.sink));
    ASSERT_THAT(events.seen, ElementsAre("changed a", "changed a", "deleted a")) << cut;
    ASSERT_EQ(reader.version(), "9");
  }
}

TEST(WatchReaderTest, SkipsAMalformedEventAndGoesOn) {
  for (const std::string bad : {"not json", R"({"type":"ADDED","object":{"metadata":{"na)", "[]",
                                R"({"type":"ADDED"})", R"({"type":"ADDED","object":7})"}) {
    SCOPED_TRACE(bad);
    WatchReader reader(model::Pod::kKind);
    RecordedEvents events;
    EXPECT_TRUE(reader.Feed(bad + "\n" + EventLine("ADDED", "b", 3), events.sink));
    EXPECT_THAT(events.seen, ElementsAre("skipped", "changed b"));
  }
}

TEST(WatchReaderTest, SkipsAnOversizedEventOnce) {
  WatchReader reader(model::Pod::kKind);
  RecordedEvents events;
  const std::string piece(WatchReader::kLargestEvent / 2 + 1, 'x');
  for (int sent = 0; sent < 5; ++sent) ASSERT_TRUE(reader.Feed(piece, events.sink));
  ASSERT_TRUE(reader.Feed("end\n" + EventLine("ADDED", "b", 3), events.sink));
  EXPECT_THAT(events.seen, ElementsAre("skipped", "changed b"));
}

TEST(WatchReaderTest, ResumesFromTheLastWholeEvent) {
  WatchReader reader(model::Pod::kKind);
  RecordedEvents events;
  ASSERT_TRUE(reader.Feed(EventLine("ADDED", "a", 5) + R"({"type":"MODI)", events.sink));
  EXPECT_EQ(reader.version(), "5");
  reader.Begin("5");
  ASSERT_TRUE(reader.Feed(EventLine("MODIFIED", "a", 6), events.sink));
  EXPECT_THAT(events.seen, ElementsAre("changed a", "changed a"));
}

TEST(WatchReaderTest, TellsAnExpiredWatchFromOtherErrors) {
  const auto code_for = [](const std::string& status) {
    RecordedEvents events;
    const std::string line =
        R"({"type":"ERROR","object":{"kind":"Status","message":"no","code":)" + status + "}}\n";
    const Result<> fed = WatchReader(model::Pod::kKind).Feed(line, events.sink);
    return fed ? std::nullopt : std::optional(fed.error().code);
  };
  EXPECT_EQ(code_for("410"), ErrorCode::kExpired);
  EXPECT_EQ(code_for("500"), ErrorCode::kServer);
}

}  // namespace
}  // namespace truestatus::kube
