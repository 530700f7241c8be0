#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <utility>

#include "model/shared_list.h"
#include "model/store.h"
#include "model/symbol.h"

namespace truestatus::model {
namespace {

struct OwnId {
  uint64_t operator()(uint64_t value) const { return value; }
};

TEST(StoreTest, ActsAsAMapWhoseValuesNeverMove) {
  EXPECT_TRUE(rc::check([] {
    Store<uint64_t, OwnId> store;
    std::map<uint64_t, const uint64_t*> expected;
    for (const uint64_t id :
         *rc::gen::container<std::vector<uint64_t>>(600, rc::gen::inRange<uint64_t>(0, 400))) {
      if (expected.erase(id) > 0) {
        store.Erase(id);
        RC_ASSERT(store.Find(id) == nullptr);
      } else {
        expected[id] = &store.Add(id);
      }
    }
    std::map<uint64_t, const uint64_t*> held;
    store.ForEach([&](uint64_t id) { held[id] = store.Find(id); });
    RC_ASSERT(held == expected && store.size() == expected.size());
  }));
}

TEST(SharedListTest, ACopySharesUntilItIsChanged) {
  const SharedList<Symbol> original{Symbol("a")};
  SharedList<Symbol> copy = original;
  EXPECT_EQ(std::as_const(copy).begin(), original.begin());
  copy[0] = Symbol("b");
  copy.push_back(Symbol("c"));
  EXPECT_EQ(original[0].view(), "a");
  EXPECT_EQ(copy.front().str() + copy.back().str(), "bc");
}

}  // namespace
}  // namespace truestatus::model
