#include "kinds/describe.h"
#include "model/selector_syntax.h"

namespace truestatus::kinds {
namespace {

void ReadNamespace(const Value& object, model::Namespace& ns) {
  const Value annotations = object["metadata"]["annotations"];
  ns.on_openshift = static_cast<bool>(annotations[model::kOpenShiftUidRange]);
  for (const std::string_view key : model::kNodeSelectorAnnotations) {
    if (ns.node_selector || !annotations[key]) continue;
    // The controller takes a selector that it cannot parse for no limit.
    ns.node_selector = model::ParseSelector(annotations[key].Text()).value_or(model::Selector());
  }
}

}  // namespace

model::Descriptor DescribeNamespace() {
  return Describe<model::Namespace>({.read = ReadNamespace, .captured = R"({})", .shape = Shape{}});
}

}  // namespace truestatus::kinds
