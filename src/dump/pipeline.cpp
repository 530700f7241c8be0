#include "dump/pipeline.h"

#include <algorithm>
#include <thread>
#include <utility>

#include <boost/asio/post.hpp>
#include <boost/asio/thread_pool.hpp>

namespace truestatus::dump {

struct Pipeline::Workers {
  boost::asio::thread_pool pool{
      std::clamp(std::thread::hardware_concurrency(), 1U, unsigned{kDepth - 1})};
};

Pipeline::Pipeline() = default;
Pipeline::~Pipeline() = default;

Result<> Pipeline::Add(std::function<void()> parse, std::function<Result<>()> store) {
  if (!workers_) workers_ = std::make_unique<Workers>();
  std::packaged_task<Result<>()> batch(
      [parse = std::move(parse), store = std::move(store),
       before = stored_.empty() ? std::shared_future<Result<>>() : stored_.back()]() mutable {
        parse();
        // Its own future keeps this task alive, which must not keep all the earlier ones.
        const Result<> earlier = before.valid() ? std::exchange(before, {}).get() : Result<>();
        return earlier ? store() : earlier;
      });
  stored_.push_back(batch.get_future().share());
  boost::asio::post(workers_->pool, std::move(batch));
  if (stored_.size() < kDepth) return {};
  Result<> oldest = stored_.front().get();
  stored_.pop_front();
  return oldest;
}

Result<> Pipeline::Drain() { return stored_.empty() ? Result<>() : stored_.back().get(); }

}  // namespace truestatus::dump
