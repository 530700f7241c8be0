#pragma once

#include <string>

#include "kube/client.h"
#include "kube/connection.h"
#include "kube/credentials.h"

// Errors that name the cause and the next step.
namespace truestatus::kube {

// For a transfer that ended in a mishap. `server` is its URL, or the address it is pinned to.
Error MishapError(const Config& config, const std::string& server, const Transfer& transfer,
                  const Outcome& outcome);

// For a reply that is not ok. `credential` is what was presented, and `now` the server's time.
Error RefusalError(const Config& config, const Request& request, const Response& response,
                   const Credential& credential, Time now);

// For a 2xx reply that is not what the API would send.
Error StrangeReply(const Config& config, const Request& request, const std::string& cause);

// Whether a 404 is the API's word that the object is absent, not that the path is unknown.
bool SaysNoSuchObject(const Response& response);

// Whether a 504 says that the server's watch cache has not reached the version asked for.
bool SaysCacheIsBehind(const Response& response);

}  // namespace truestatus::kube
