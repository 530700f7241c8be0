#include "serve/refusals.h"

#include <bit>

namespace truestatus::serve {
namespace {

constexpr std::array kRefusalNames{"oversized", "malformed", "slow", "busy", "handshake"};

}  // namespace

void Refusals::Add(Refusal why, Log& log) {
  const auto index = static_cast<size_t>(why);
  const int64_t total = ++counts_[index];
  if (std::has_single_bit(static_cast<uint64_t>(total))) {
    log.Warn("refused a client", {{"reason", kRefusalNames[index]}, {"total", total}});
  }
}

void Refusals::AddTo(Metrics& metrics) const {
  Metrics::Family refused = metrics.Counter("truestatus_http_refused_total",
                                            "Requests and connections that were turned away.");
  for (size_t index = 0; index < counts_.size(); ++index) {
    refused.Add(counts_[index].load(), {{"reason", kRefusalNames[index]}});
  }
}

}  // namespace truestatus::serve
