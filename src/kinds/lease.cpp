#include <algorithm>

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

void ReadLease(const Value& object, model::Lease& lease) {
  const Value spec = object["spec"];
  lease.holder = spec["holderIdentity"].Name();
  lease.acquired = spec["acquireTime"].When();
  lease.renewed = spec["renewTime"].When();
  lease.duration = Seconds{spec["leaseDurationSeconds"].Count()};
  decode::Touch(lease.meta, std::max(lease.acquired, lease.renewed));
}

}  // namespace

model::Descriptor DescribeLease() {
  return Describe<model::Lease>(
      {.read = ReadLease,
       .captured = R"({
  "spec": {"holderIdentity": 1, "acquireTime": 1, "renewTime": 1, "leaseDurationSeconds": 1}})",
       .shape = Shape{.marks = {"spec.renewTime", "spec.leaseDurationSeconds"}}});
}

}  // namespace truestatus::kinds
