#include "kinds/controller_revision.h"

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

void ReadControllerRevision(const Value& object, ControllerRevision& revision) {
  revision.revision = object["revision"].Whole().value_or(0);
  // Operators keep data of any shape here.
  revision.template_digest = decode::DigestOf(object.Peek("data").Peek("spec").Peek("template"));
}

}  // namespace

const ControllerRevision* PresentRevision(const Workload& workload, const model::Cluster& cluster) {
  // A controller that has caught up gives the present template the highest number. An older
  // revision with the same digest may differ in a redacted value, so it proves nothing.
  const auto revisions = cluster.OwnedBy<ControllerRevision>(workload.meta);
  const auto highest = std::ranges::max_element(revisions, {}, &ControllerRevision::revision);
  const bool present =
      highest != revisions.end() && (*highest)->template_digest == workload.pod_template.digest;
  return present ? *highest : nullptr;
}

model::Descriptor DescribeControllerRevision() {
  return Describe<ControllerRevision>(
      {.read = ReadControllerRevision,
       .captured = R"({"revision": 1, "data": {"spec": {"template": {"digest": 1}}}})",
       .shape = Shape{.marks = {"revision"}, .also = "data"}});
}

}  // namespace truestatus::kinds
