#include "model/kind.h"

#include <array>
#include <string>

#include <algorithm>
#include <vector>
#include "base/text.h"
#include "model/descriptor.h"

namespace truestatus::model {
namespace {

std::string_view GroupOf(std::string_view api_version) {
  const size_t slash = api_version.find('/');
  return slash == std::string_view::npos ? "" : api_version.substr(0, slash);
}

bool ServedBy(const KindInfo& info, std::string_view group) {
  return group == info.group() || (!group.empty() && group == info.former_group);
}

// "v1.apps" and "apps" name the same group.
std::string_view WithoutVersion(std::string_view qualifier) {
  if (qualifier.size() < 2 || qualifier[0] != 'v' || qualifier[1] < '0' || qualifier[1] > '9') {
    return qualifier;
  }
  const size_t dot = qualifier.find('.');
  return dot == std::string_view::npos ? "" : qualifier.substr(dot + 1);
}

}  // namespace

std::string_view KindInfo::group() const { return GroupOf(api_version); }

std::span<const Kind> AllKinds() {
  static const std::vector<Kind> kKinds = [] {
    std::vector<Kind> kinds;
    for (const Descriptor& descriptor : Registry()) kinds.push_back(descriptor.kind);
    return kinds;
  }();
  return kKinds;
}

const Descriptor& DescriptorOf(Kind kind) {
  return *std::ranges::find(Registry(), kind, &Descriptor::kind);
}

std::strong_ordering Kind::operator<=>(const Kind& other) const {
  if (*this == other) return std::strong_ordering::equal;
  const std::span<const Kind> all = AllKinds();
  return std::ranges::find(all, *this) <=> std::ranges::find(all, other);
}

std::optional<Kind> KindOf(std::string_view name, std::string_view api_version) {
  for (const Kind kind : AllKinds()) {
    if (kind->name == name && (api_version.empty() || ServedBy(*kind, GroupOf(api_version)))) {
      return kind;
    }
  }
  return std::nullopt;
}

std::string KindAndGroup(std::string_view name, std::string_view api_version) {
  const std::string_view group = GroupOf(api_version);
  return std::string(name).append(group.empty() ? "" : ".").append(group);
}

std::optional<Kind> KindSpelled(std::string_view spelling) {
  const std::string lower = Lowercase(spelling);
  const std::string_view word = std::string_view(lower).substr(0, lower.find('.'));
  const bool qualified = word.size() < lower.size();
  for (const Kind kind : AllKinds()) {
    const bool named = word == kind->plural || word == Lowercase(kind->name) ||
                       (!word.empty() && word == kind->short_name);
    if (named && (!qualified || ServedBy(*kind, WithoutVersion(lower.substr(word.size() + 1))))) {
      return kind;
    }
  }
  return std::nullopt;
}

}  // namespace truestatus::model
