#include "live/tally.h"

#include <algorithm>
#include <utility>

namespace truestatus::live {

Tally::Handle Tally::Add(std::span<const verify::Judgement> unit) {
  std::vector<Outcome> outcomes;
  for (const verify::Judgement& object : unit) {
    outcomes.push_back({object.verdict, object.ignored, object.gaps});
  }
  std::ranges::sort(outcomes);
  const Handle handle = counts_.try_emplace(std::move(outcomes)).first;
  ++handle->second;
  return handle;
}

void Tally::Remove(Handle unit) {
  if (--unit->second == 0) counts_.erase(unit);
}

void Tally::AddTo(verify::ReportBuilder& builder) const {
  for (const auto& [outcomes, count] : counts_) {
    for (const Outcome& outcome : outcomes) {
      const size_t plain = outcome.ignored == 0 ? count - 1 : 0;
      builder.AddPlain(outcome.verdict, plain);
      for (size_t added = plain; added < count; ++added) {
        builder.Add({.verdict = outcome.verdict, .ignored = outcome.ignored, .gaps = outcome.gaps});
      }
    }
  }
}

}  // namespace truestatus::live
