#include "base/quantity.h"
#include "decode/fields.h"
#include "model/selector_syntax.h"

namespace truestatus::decode {

void ReadFields(const Value& object, model::Namespace& ns) {
  const Value annotations = object["metadata"]["annotations"];
  ns.on_openshift = static_cast<bool>(annotations[model::kOpenShiftUidRange]);
  for (const std::string_view key : model::kNodeSelectorAnnotations) {
    if (ns.node_selector || !annotations[key]) continue;
    // The controller takes a selector that it cannot parse for no limit.
    ns.node_selector = model::ParseSelector(annotations[key].Text()).value_or(model::Selector());
  }
}

void ReadFields(const Value& object, model::ResourceQuota& quota) {
  const Value used = object["status"]["used"];
  object["status"]["hard"].ForEachMember([&](std::string_view resource, const Value& hard) {
    const std::optional<double> limit = ParseQuantity(hard.Text());
    const std::optional<double> spent = ParseQuantity(used[resource].Text());
    if (limit && spent) quota.limits.push_back({model::Symbol(resource), *limit, *spent});
  });
}

// Both the core group's names and those of events.k8s.io.
void ReadFields(const Value& object, model::Event& event) {
  const auto either = [&](std::string_view one, std::string_view other) {
    return object[one] ? object[one] : object[other];
  };
  event.about_uid = either("involvedObject", "regarding")["uid"].Name();
  event.warning = object["type"].Text() == "Warning";
  event.reason = object["reason"].Name();
  if (event.warning) event.message = either("message", "note").Message();

  // A client may put any time in an Event. The server's own stamps on the object bound it.
  const model::Stamp stamped = event.meta.touched;
  const model::Stamp claimed =
      std::max({either("lastTimestamp", "deprecatedLastTimestamp").When(),
                object["eventTime"].When(), object["series"]["lastObservedTime"].When()});
  const bool repeated = either("count", "deprecatedCount").Count() > 1 || object["series"];
  if (repeated || !stamped) Touch(event.meta, claimed);
}

}  // namespace truestatus::decode
