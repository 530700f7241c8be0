#include <fmt/core.h>

#include "status/node.h"
#include "verify/rules.h"
#include "verify/units.h"

namespace truestatus::verify {

void JudgeNode(const model::Node& node, Inquiry& inquiry) {
  const model::Stamp due = status::HeartbeatDue(node, inquiry.cluster());
  const Seconds grace = inquiry.circumstances().options.grace;
  const model::Lease& lease = *status::LeaseOf(node, inquiry.cluster());
  inquiry.WakeAt(std::max(due.After(grace), inquiry.cluster().heartbeats.InDoubtUntil(lease)));
  // A live check reads most Leases once, and they age while it waits out the grace elsewhere.
  const status::Facts a_grace_ago =
      inquiry.circumstances().FactsAt(inquiry.now() - grace, status::View::kReported);
  const bool silent = status::HealthOf(node.meta.name, a_grace_ago) == status::NodeHealth::kSilent;
  const Field field{"status.conditions[Ready].status", std::string(model::Name(node.ready.status)),
                    std::string(model::Name(silent ? model::Truth::kUnknown : node.ready.status))};
  inquiry.Compared(field);
  if (!silent) return;
  // In a dump, a slow clock looks the same. A controller manager that is at work, and goes by
  // whether the Lease advances, makes that the likelier.
  const Circumstances& circumstances = inquiry.circumstances();
  const bool may_be_slow = !circumstances.live() && !lease.meta.spec_written &&
                           circumstances.controller_manager != nullptr &&
                           !circumstances.controller_manager_stopped;
  inquiry.Allege({.rule = rule::kNodeReadyWithoutHeartbeat,
                  .summary = "says Ready=True, but its kubelet has gone silent",
                  .fields = {field},
                  .blame = {"node-lifecycle-controller"},
                  .evidence = {fmt::format("its heartbeat has been overdue for {}",
                                           FormatAge(inquiry.now() - due.time()))},
                  .advice = "Its pods are unverified. Look at the node, and at why the controller "
                            "manager has not marked it; a longer --node-monitor-grace-period would "
                            "explain that."},
                 {due, !may_be_slow});
}

}  // namespace truestatus::verify
