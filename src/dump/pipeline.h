#pragma once

#include <cstddef>
#include <deque>
#include <functional>
#include <future>
#include <memory>

#include "base/error.h"

namespace truestatus::dump {

// While the caller reads on, batches are parsed side by side, and stored one at a time in their
// order. None is stored after one has failed. It starts no thread until it is given a batch.
class Pipeline {
 public:
  static constexpr size_t kDepth = 4;

  Pipeline();
  ~Pipeline();

  // Returns once fewer than kDepth are under way. A failure is an earlier batch's.
  Result<> Add(std::function<void()> parse, std::function<Result<>()> store);
  // Returns once all are stored.
  Result<> Drain();

 private:
  struct Workers;

  std::deque<std::shared_future<Result<>>> stored_;
  std::unique_ptr<Workers> workers_;
};

}  // namespace truestatus::dump
