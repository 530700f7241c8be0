#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <type_traits>

#include "status/facts.h"

namespace truestatus::status {

// The statuses that have been derived from one state of a cluster. A parent's is built on its
// children's, so together they are the tree under an object. The rules, `explain` and `rollout
// status` all read from it, and none counts by itself.
class Derivations {
 public:
  // `Derive` is a kind's pure function, such as RecountJob.
  template <auto Derive, typename T>
  const auto& Of(const T& object, const Facts& facts) {
    using Result = std::invoke_result_t<decltype(Derive), const T&, const Facts&>;
    std::shared_ptr<const void>& kept = kept_[{&object, &kTag<Derive>, facts.now, facts.view}];
    if (kept == nullptr) kept = std::make_shared<const Result>(Derive(object, facts));
    return *static_cast<const Result*>(kept.get());
  }

  void Clear() { kept_.clear(); }

 private:
  template <auto Derive>
  static inline char kTag = 0;

  std::map<std::tuple<const void*, const char*, Time, View>, std::shared_ptr<const void>> kept_;
};

// What `Derive` gives, from `facts.derivations`, which must be set. It lasts as long as they do.
template <auto Derive, typename T>
const auto& Derived(const T& object, const Facts& facts) {
  return facts.derivations->Of<Derive>(object, facts);
}

}  // namespace truestatus::status
