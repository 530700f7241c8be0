#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <string>
#include <vector>

#include "decode/json_cutter.h"
#include "decode/list_splitter.h"
#include "decode/yaml.h"

namespace truestatus::decode {
namespace {

using testing::ElementsAre;

TEST(SkipNestedTest, TheVectorScanAgreesWithThePortableOne) {
  EXPECT_TRUE(rc::check([] {
    const auto letter = rc::gen::elementOf(std::string("{{[}]\"\\\\\n aZ\x80"));
    const auto text = *rc::gen::container<std::string>(*rc::gen::inRange(0, 400), letter);
    Nesting fast{.depth = *rc::gen::inRange<size_t>(1, 6),
                 .in_string = *rc::gen::arbitrary<bool>(),
                 .escaped = *rc::gen::arbitrary<bool>()};
    Nesting portable = fast;
    RC_ASSERT(SkipNested(text, fast) == SkipNestedPortably(text, portable));
    RC_ASSERT(fast == portable);
  }));
}

Result<ListMeta> SplitList(std::string_view json, size_t step, std::vector<std::string>& items) {
  ListSplitter splitter([&](std::string_view item) {
    items.emplace_back(item);
    return Result<>();
  });
  for (size_t at = 0; at < json.size(); at += step)
    RETURN_IF_ERROR(splitter.Feed(json.substr(at, step)));
  return splitter.Finish();
}

constexpr std::string_view kTrickyList =
    R"({"a\"items": [1], "other": {"items": [{}]}, "items" : [ {"a": "}\"\\"} , {"items": [[]]}],)"
    R"( "metadata": {"resourceVersion": "7", "continue": "next"}})";

TEST(ListSplitterTest, ThePiecesMayBeCutAnywhere) {
  for (size_t step = 1; step <= kTrickyList.size(); ++step) {
    std::vector<std::string> items;
    const ListMeta meta = SplitList(kTrickyList, step, items).value();
    EXPECT_THAT(items, ElementsAre(R"({"a": "}\"\\"})", R"({"items": [[]]})"));
    EXPECT_EQ(meta.resource_version, "7");
    EXPECT_EQ(meta.continue_token, "next");
  }
}

// simdjson reads into the slack, where no sanitizer sees it.
TEST(JsonCutterTest, SlackNeverPassesTheBytesThatWereFed) {
  size_t pieces_with_slack = 0;
  for (size_t step = 1; step <= kTrickyList.size(); ++step) {
    std::string_view fed;
    JsonCutter cutter([&](const Piece& piece) {
      if (piece.slack > 0) {
        ++pieces_with_slack;
        EXPECT_EQ(piece.json.end() + piece.slack, fed.end());
      }
      return Result<>();
    });
    for (size_t at = 0; at < kTrickyList.size(); at += step) {
      fed = kTrickyList.substr(at, step);
      ASSERT_TRUE(cutter.Feed(fed));
    }
  }
  EXPECT_GT(pieces_with_slack, 0);
}

TEST(ListSplitterTest, NoPrefixPassesForAList) {
  std::vector<std::string> items;
  for (size_t size = 0; size < kTrickyList.size(); ++size) {
    EXPECT_FALSE(SplitList(kTrickyList.substr(0, size), 64, items)) << size;
  }
}

TEST(ListSplitterTest, TellsAnEmptyListFromAnythingElse) {
  std::vector<std::string> items;
  for (const char* json : {R"({"items": null})", R"({"items": []} )", R"({"kind": "PodList"})"}) {
    EXPECT_TRUE(SplitList(json, 5, items)) << json;
  }
  for (const char* json :
       {"<html>", "{}", R"({"kind": "Status"})", R"({"items": [{}{}]})", R"({"items": [{},]})",
        R"({"items": []} x)", R"({"items": [] "a": 1})"}) {
    EXPECT_FALSE(SplitList(json, 5, items)) << json;
  }
}

TEST(YamlToJsonTest, Transcodes) {
  const std::pair<std::string_view, std::vector<std::string>> cases[] = {
      {"", {}},
      {"---\n# nothing\n---\na: 1\n---\n- b\n", {R"({"a":1})", R"(["b"])"}},
      {"a: [~, True, '1', 1.10, 007, -3, !!str 4]",
       {R"({"a":[null,true,"1","1.10","007",-3,"4"]})"}},
      {"1: \"\\t\\\"\\n\"", {R"({"1":"\u0009\"\n"})"}},
      {"a: &x {b: 1, c: 2}\nd: {<<: *x, c: 3}", {R"({"a":{"b":1,"c":2},"d":{"c":3,"b":1}})"}},
      {R"({"a": "\ud83d\ude00"})", {R"({"a": "\ud83d\ude00"})"}},
  };
  for (const auto& [yaml, documents] : cases) EXPECT_EQ(YamlToJson(yaml).value(), documents);
}

TEST(YamlToJsonTest, AnErrorGivesTheLineAndQuotesNothing) {
  const std::pair<std::string, std::string> cases[] = {
      {"a: 1\ntoken: secret: x\n", "line 2: the YAML is malformed"},
      {"a: 1\n\ntoken: *secret\n", "line 3: an alias has no anchor"},
      {"[secret]: 1", "line 1: a key is not text"},
      {"a: " + std::string(300, '['), "deeper than the limit"},
  };
  for (const auto& [yaml, cause] : cases) {
    const std::string got = YamlToJson(yaml).error().cause;
    EXPECT_THAT(got, testing::HasSubstr(cause));
    EXPECT_THAT(got, testing::Not(testing::HasSubstr("secret")));
  }
}

}  // namespace
}  // namespace truestatus::decode
