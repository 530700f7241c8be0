#include "live/revisions.h"

#include <gtest/gtest.h>

namespace truestatus::live {
namespace {

TEST(RevisionsTest, FindsTheNewestCopyOfEachObject) {
  const auto key = [](std::string_view ns, std::string_view name) {
    return model::ObjectKey{.ns = model::Symbol(ns), .name = model::Symbol(name)};
  };
  Revisions revisions;
  revisions.Add(key("shop", "web"), {1});
  revisions.Add(key("bank", "web"), {2});
  revisions.Add(key("", "node-1"), {3});
  revisions.Add(key("shop", "web"), {4});
  revisions.Seal();

  EXPECT_EQ(revisions.entries().size(), 3);
  EXPECT_EQ(revisions.Find(key("shop", "web")), Revision{4});
  EXPECT_EQ(revisions.Find(key("bank", "web")), Revision{2});
  EXPECT_EQ(revisions.Find(key("", "node-1")), Revision{3});
  EXPECT_EQ(revisions.Find(key("shop", "node-1")), std::nullopt);
}

}  // namespace
}  // namespace truestatus::live
