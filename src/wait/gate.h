#pragma once

#include <functional>
#include <span>
#include <string>

#include "kube/client.h"
#include "wait/request.h"

namespace truestatus::wait {

struct Listener {
  // After each look, whether anything has changed or not.
  std::function<void(std::span<const Row>, Duration elapsed)> on_look = [](auto, auto) {};
  std::function<void(const std::string&, Duration elapsed)> on_note = [](const auto&, auto) {};
};

// Waits for every object at once, until all are done, waiting is useless, or the time runs out.
// What it asks of the cluster follows the kinds and what is below the objects.
Outcome Await(const kube::Client& client, const Request& request, const Listener& listener = {});

}  // namespace truestatus::wait
