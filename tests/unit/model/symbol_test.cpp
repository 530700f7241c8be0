#include "model/symbol.h"

#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <map>
#include <set>
#include <thread>

namespace truestatus::model {
namespace {

TEST(SymbolTest, KeepsTextOfEverySize) {
  for (const size_t size : {0UL, 1UL, 8UL, 252UL, 253UL, 254UL, 255UL, 256UL, 504UL, 505UL, 70000UL,
                            Symbol::kLongest}) {
    const std::string text(size, 'x');
    EXPECT_TRUE(Symbol(text).view() == text) << size;
  }
}

TEST(SymbolTest, HoldsExactlyTheStringsThatAreInUse) {
  EXPECT_TRUE(rc::check([](const std::vector<std::pair<uint8_t, uint8_t>>& assignments) {
    const size_t before = Symbol::Population();
    std::map<uint8_t, std::pair<std::string, Symbol>> slots;
    for (const auto& [slot, word] : assignments) {
      const std::string text = "word " + std::string(word % 32, 'x');
      slots[slot % 16] = {text, Symbol(text)};
    }
    std::set<std::string> distinct;
    for (const auto& [slot, held] : slots) {
      RC_ASSERT(held.second.str() == held.first);
      RC_ASSERT(held.second.id() == Symbol(held.first).id());
      distinct.insert(held.first);
    }
    RC_ASSERT(Symbol::Population() == before + distinct.size());
  }));
}

TEST(SymbolTest, FindsTheRestAfterManyAreFreed) {
  std::vector<Symbol> symbols;
  symbols.reserve(5000);
  for (int number = 0; number < 5000; ++number) symbols.emplace_back(std::to_string(number));
  for (size_t at = 0; at < symbols.size(); at += 2) symbols[at] = {};
  for (size_t at = 1; at < symbols.size(); at += 2) {
    ASSERT_EQ(Symbol(std::to_string(at)).id(), symbols[at].id());
  }
}

TEST(SymbolTest, MoreUsersThanItCanCountDoNoHarm) {
  const Symbol first("popular");
  { const std::vector<Symbol> copies(size_t{1} << 24U, first); }
  const Symbol newcomer("usurper");
  EXPECT_EQ(first.view(), "popular");
  EXPECT_EQ(Symbol("popular").id(), first.id());
}

TEST(SymbolTest, ThreadsMayMakeAndDropTheSameStrings) {
  const size_t before = Symbol::Population();
  const auto churn = [] {
    for (int round = 0; round < 20000; ++round) {
      const std::string text = "shared " + std::to_string(round % 3);
      ASSERT_EQ(Symbol(text).view(), text);
    }
  };
  std::thread other(churn);
  churn();
  other.join();
  EXPECT_EQ(Symbol::Population(), before);
}

}  // namespace
}  // namespace truestatus::model
