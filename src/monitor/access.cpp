#include "monitor/access.h"

#include <utility>

namespace truestatus::monitor {
namespace {

bool NamesNoObject(std::string_view route) {
  return route == "/" || route == "/healthz" || route == "/metrics" || route == "/apiservers/";
}

}  // namespace

serve::Routes NamesOnlyOnLoopback(serve::Routes routes) {
  for (auto& [route, handler] : routes) {
    if (NamesNoObject(route)) continue;
    handler = [open = std::move(handler),
               is_readiness = route == "/readyz"](const serve::Request& request) {
      if (request.on_loopback) return open(request);
      if (!is_readiness) {
        return serve::Reply(403,
                            "this page names objects, so it is served only on loopback: reach it "
                            "with kubectl port-forward, or run the monitor with --public-report\n");
      }
      serve::Response response = open(request);
      if (response.status == 200) return response;
      return serve::Reply(response.status,
                          "blind: the log says why, as does /readyz on loopback\n");
    };
  }
  return routes;
}

}  // namespace truestatus::monitor
