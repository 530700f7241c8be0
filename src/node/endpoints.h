#pragma once

#include "node/access.h"
#include "node/observer.h"
#include "serve/server.h"
#include "verify/judge.h"

namespace truestatus::node {

// The agent's paths, open to any caller. `judging` gives the grace and the ignores.
serve::Routes OpenRoutes(Board& board, const serve::Refusals& refusals,
                         const verify::Options& judging);

// The same for TCP, where all but the health checks need rights. With `evidence_by_uid`, knowing a
// pod's UID is right enough to read its /evidence.
serve::Routes GuardedRoutes(serve::Routes routes, Gatekeeper& gatekeeper, bool evidence_by_uid,
                            serve::Log& log);

}  // namespace truestatus::node
