#pragma once

#include <compare>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace truestatus::model {

// What the API calls a kind, and how it is used. For the rest, see Descriptor.
struct KindInfo {
  std::string_view name;          // "Deployment"
  std::string_view api_version;   // "apps/v1"
  std::string_view plural;        // "deployments"
  std::string_view short_name;    // "deploy"; several have commas between.
  std::string_view former_group;  // Another group that serves it, or once did.
  bool namespaced = true;
  bool judged = true;  // Otherwise it is only evidence.
  // A role that lacks it is no gap, unless the kind was asked about. So it is with any kind that
  // an earlier release's role does not have.
  bool optional = false;
  bool in_category_all = false;  // `kubectl get all` lists it.
  bool custom = false;           // It was added at run time, and its objects are CustomResources.
  bool counted = false;          // It is custom, and a definition says how to derive its status.

  // "apps"; empty for the core group.
  std::string_view group() const;
  // "Deployment", or for a custom kind "Cluster.postgresql.cnpg.io".
  std::string id() const;
};

// Stands for one KindInfo, which must outlive it. Each object's struct has its own as kKind.
class Kind {
 public:
  constexpr Kind() = default;  // No kind.
  constexpr explicit Kind(const KindInfo& info) : info_(&info) {}

  constexpr const KindInfo& operator*() const { return *info_; }
  constexpr const KindInfo* operator->() const { return info_; }

  constexpr bool operator==(const Kind&) const = default;
  // In the order of the registry, which is only that in which kinds are shown.
  std::strong_ordering operator<=>(const Kind& other) const;

 private:
  static const KindInfo kNone;

  const KindInfo* info_ = &kNone;
};

inline constexpr KindInfo Kind::kNone{.judged = false};

// The built-in ones, and then the custom ones that have been added so far.
std::span<const Kind> AllKinds();

// The built-in kind, from an object's `kind` and `apiVersion`, which may be empty. A custom
// resource that borrows a built-in name is not that kind.
std::optional<Kind> KindOf(std::string_view name, std::string_view api_version = "");

// From KindInfo::id.
std::optional<Kind> KindWithId(std::string_view id);

// "CronJob.batch", or for the core group "PersistentVolume".
std::string KindAndGroup(std::string_view name, std::string_view api_version);

// From any of kubectl's spellings: "deploy", "Deployment", "deployments.v1.apps".
std::vector<Kind> KindsSpelled(std::string_view spelling);
// Of those, the built-in one.
std::optional<Kind> KindSpelled(std::string_view spelling);

}  // namespace truestatus::model
