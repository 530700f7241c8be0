#include "base/quantity.h"
#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

void ReadResourceQuota(const Value& object, model::ResourceQuota& quota) {
  const Value used = object["status"]["used"];
  object["status"]["hard"].ForEachMember([&](std::string_view resource, const Value& hard) {
    const std::optional<double> limit = ParseQuantity(hard.Text());
    const std::optional<double> spent = ParseQuantity(used[resource].Text());
    if (limit && spent) quota.limits.push_back({model::Symbol(resource), *limit, *spent});
  });
}

}  // namespace

model::Descriptor DescribeResourceQuota() {
  return Describe<model::ResourceQuota>({.read = ReadResourceQuota,
                                         .captured = R"({"status": {"hard": 1, "used": 1}})",
                                         .shape = Shape{.marks = {"spec.hard"}}});
}

}  // namespace truestatus::kinds
