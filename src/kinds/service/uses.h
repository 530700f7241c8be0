#pragma once

#include <vector>

#include "model/custom.h"
#include "model/descriptor.h"

// The kinds that have no status to judge, but fail when a Service does. Only `explain` lists them.
namespace truestatus::kinds {

model::Kind IngressKind();
std::vector<model::Kind> WebhookKinds();

// Empty for any other kind. It leaves out a webhook whose failure is ignored.
std::vector<model::ServiceUse> ReadServiceUses(const decode::Value& object,
                                               const model::CustomResource& resource);

}  // namespace truestatus::kinds
