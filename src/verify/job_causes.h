#pragma once

#include <optional>

#include "status/job.h"
#include "verify/inquiry.h"

namespace truestatus::verify {

// The known bug, if one fits, by which the API server refuses this Job's status from its own
// controller.
std::optional<Cause> FindRefusedWrite(const model::Job& job, const status::JobRecount& recount,
                                      Inquiry& inquiry);

}  // namespace truestatus::verify
