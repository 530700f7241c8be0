#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "base/quantity.h"
#include "model/meta.h"

namespace truestatus::model {

using ResourceList = std::map<std::string, Quantity, std::less<>>;

inline Quantity AmountOf(const ResourceList& list, std::string_view resource) {
  const auto found = list.find(resource);
  return found == list.end() ? 0 : found->second;
}

struct ResourceQuota {
  static constexpr KindInfo kInfo{.name = "ResourceQuota",
                                  .api_version = "v1",
                                  .plural = "resourcequotas",
                                  .short_name = "quota",
                                  .optional = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  // Admission goes by these two, which are its status.
  ResourceList hard;
  ResourceList used;
  ResourceList spec_hard;
  std::vector<Requirement> scopes;  // Of `scopes` and `scopeSelector`, with the scope as the key.
  bool whole = false;               // It has a spec and a status, as every stored one does.
};

}  // namespace truestatus::model
