#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "kinds/custom/definition.h"
#include "status/facts.h"

// The children of a custom resource, and what a definition can read of them.
namespace truestatus::kinds {

// The objects that belong to that group of `owner`, before its `where`.
std::vector<model::ObjectKey> MembersOf(const Definition& definition, size_t group,
                                        const model::ObjectKey& owner,
                                        const model::Cluster& cluster);
// The object of `kind` to whose group this one belongs, if any. It need not exist.
std::vector<model::ObjectKey> OwnersOfMember(const Definition& definition, size_t group,
                                             model::Kind kind, const model::ObjectKey& member,
                                             const model::Cluster& cluster);

bool IsMemberField(model::Kind kind, std::string_view field);
// As text. `member` must exist.
std::string MemberField(const model::ObjectKey& member, std::string_view field, Seconds min_ready,
                        const status::Facts& facts);

}  // namespace truestatus::kinds
