#include <fmt/core.h>

#include "status/node.h"
#include "verify/rules.h"
#include "verify/units.h"

namespace truestatus::verify {

void JudgeNode(const model::Node& node, Inquiry& inquiry) {
  const model::Stamp due = status::HeartbeatDue(node, inquiry.cluster());
  const Seconds grace = inquiry.circumstances().options.grace;
  inquiry.WakeAt(due.After(grace));
  // A live check reads most Leases once, and they age while it waits out the grace elsewhere.
  const status::Facts a_grace_ago =
      inquiry.circumstances().FactsAt(inquiry.now() - grace, status::View::kReported);
  const bool silent = status::HealthOf(node.meta.name, a_grace_ago) == status::NodeHealth::kSilent;
  const Field field{"status.conditions[Ready].status", std::string(model::Name(node.ready.status)),
                    std::string(model::Name(silent ? model::Truth::kUnknown : node.ready.status))};
  inquiry.Compared(field);
  if (!silent) return;
  inquiry.Allege({.rule = rule::kNodeReadyWithoutHeartbeat,
                  .summary = "says Ready=True, but its kubelet has gone silent",
                  .fields = {field},
                  .blame = {"node-lifecycle-controller"},
                  .evidence = {fmt::format("its heartbeat has been overdue for {}",
                                           FormatAge(inquiry.now() - due.time()))},
                  .advice = "Its pods are unverified. Look at the node, and at why the controller "
                            "manager has not marked it; a longer --node-monitor-grace-period would "
                            "explain that."},
                 {due});
}

}  // namespace truestatus::verify
