#pragma once

#include <string>
#include <vector>

#include "kube/client.h"
#include "model/meta.h"

namespace truestatus::kube {

// The end of a container's log, each line made Printable and cut to a few hundred columns. With
// `previous`, that of its run before. It takes no more than a few seconds.
//
// A log can hold secrets. Show it to the user who asked, and put it in nothing that is kept or
// sent.
Result<std::vector<std::string>> LastLogLines(const Client& client, const model::ObjectKey& pod,
                                              const model::Symbol& container, bool previous,
                                              int count);

}  // namespace truestatus::kube
