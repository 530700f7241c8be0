#pragma once

#include "kube/client.h"
#include "triage/summary.h"

namespace truestatus::triage {

// Summarize, for a live cluster. It lists the Ingresses and webhooks, and then whatever else the
// trail of a cause leads to. A list that fails is a gap.
Summary SummarizeLive(const kube::Client& client, verify::Examination& examination,
                      const verify::Scope& scope);

}  // namespace truestatus::triage
