#include <algorithm>

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

// Both the core group's names and those of events.k8s.io.
void ReadEvent(const Value& object, model::Event& event) {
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
  if (repeated || !stamped) decode::Touch(event.meta, claimed);
}

}  // namespace

model::Descriptor DescribeEvent() {
  return Describe<model::Event>({.read = ReadEvent,
                                 .captured = R"({
  "involvedObject": "target", "type": 1, "reason": 1, "message": "message", "count": 1,
  "lastTimestamp": 1, "eventTime": 1, "series": 1})",
                                 .shape = Shape{.marks = {"involvedObject", "regarding"}}});
}

}  // namespace truestatus::kinds
