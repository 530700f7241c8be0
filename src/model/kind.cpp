#include "model/kind.h"

#include <algorithm>
#include <string>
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

// Found once: one thread may be defining a custom kind anew while others decode a dump.
std::span<const Kind> BuiltInKinds() {
  static const std::span<const Kind> kBuiltIn = [] {
    const std::span<const Kind> all = AllKinds();
    return std::span(all.begin(),
                     std::ranges::find_if(all, [](Kind kind) { return kind->custom; }));
  }();
  return kBuiltIn;
}

}  // namespace

std::string_view KindInfo::group() const { return GroupOf(api_version); }

std::string KindInfo::id() const {
  return custom ? KindAndGroup(name, api_version) : std::string(name);
}

const Descriptor& DescriptorOf(Kind kind) {
  return *std::ranges::find(Registry(), kind, &Descriptor::kind);
}

bool OwnsOthers(Kind kind) {
  return std::ranges::count(DescriptorOf(kind).edges, Relation::kOwns, &Edge::relation) > 0;
}

std::strong_ordering Kind::operator<=>(const Kind& other) const {
  if (*this == other) return std::strong_ordering::equal;
  const std::span<const Kind> all = AllKinds();
  return std::ranges::find(all, *this) <=> std::ranges::find(all, other);
}

std::optional<Kind> KindOf(std::string_view name, std::string_view api_version) {
  for (const Kind kind : BuiltInKinds()) {
    if (kind->name == name && (api_version.empty() || ServedBy(*kind, GroupOf(api_version)))) {
      return kind;
    }
  }
  return std::nullopt;
}

std::optional<Kind> KindWithId(std::string_view id) {
  const std::string_view name = id.substr(0, id.find('.'));
  for (const Kind kind : AllKinds()) {
    if (kind->name == name && kind->id() == id) return kind;
  }
  return std::nullopt;
}

std::string KindAndGroup(std::string_view name, std::string_view api_version) {
  const std::string_view group = GroupOf(api_version);
  return std::string(name).append(group.empty() ? "" : ".").append(group);
}

std::vector<Kind> KindsSpelled(std::string_view spelling) {
  const std::string lower = Lowercase(spelling);
  const std::string_view word = std::string_view(lower).substr(0, lower.find('.'));
  const std::string_view qualifier =
      std::string_view(lower).substr(std::min(word.size() + 1, lower.size()));
  std::vector<Kind> kinds;
  for (const Kind kind : AllKinds()) {
    const bool named =
        word == kind->plural || word == Lowercase(kind->name) ||
        (!word.empty() && std::ranges::count(Split(kind->short_name, ','), word) > 0);
    if (named && (word.size() == lower.size() || ServedBy(*kind, qualifier) ||
                  ServedBy(*kind, WithoutVersion(qualifier))))
      kinds.push_back(kind);
  }
  return kinds;
}

std::optional<Kind> KindSpelled(std::string_view spelling) {
  const std::vector<Kind> kinds = KindsSpelled(spelling);
  return kinds.empty() || kinds.front()->custom ? std::nullopt : std::optional(kinds.front());
}

}  // namespace truestatus::model
