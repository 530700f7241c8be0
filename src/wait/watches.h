#pragma once

#include <optional>
#include <set>
#include <vector>

#include "kube/read.h"
#include "live/focus.h"
#include "wait/request.h"

namespace truestatus::wait {

// The kinds that tell whether an object of this one is done, and why not. Leases are left out.
std::set<model::Kind> KindsBehind(model::Kind kind);

// One for each kind and namespace, however many objects there are.
std::vector<kube::Collection> WhatToWatch(const Request& request);

// The part of those that the objects need. Empty if nothing below them is watched.
std::optional<live::Focus> FocusOf(const Request& request);

}  // namespace truestatus::wait
