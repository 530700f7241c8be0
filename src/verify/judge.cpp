#include "verify/judge.h"

#include <array>

#include "model/descriptor.h"
#include "verify/chain.h"
#include "verify/inquiry.h"

namespace truestatus::verify {

std::string_view Name(NowSource source) {
  constexpr std::array<std::string_view, 4> kNames{"server", "flag", "capture", "newest-event"};
  return kNames[static_cast<size_t>(source)];
}

Judge::Judge(const model::Cluster& cluster, const Options& options, Sightings* sightings)
    : context_(std::make_shared<Context>(cluster, options)), sightings_(sightings) {}

UnitResult Judge::operator()(const model::ObjectKey& unit) const {
  if (!context_->options.keep_derivations) context_->derivations.Clear();
  Inquiry inquiry(*context_);
  if (unit.kind->judged && UnitOf(context_->cluster, unit) == unit) {
    model::DescriptorOf(unit.kind).judge(unit, inquiry);
  }
  return std::move(inquiry).Close(unit, sightings_);
}

}  // namespace truestatus::verify
