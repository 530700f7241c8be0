#include "model/coverage.h"

#include <algorithm>

namespace truestatus::model {

bool IsOptional(const Gap& gap) {
  return (gap.reason == "forbidden" || gap.reason == "not-served") &&
         KindWithId(gap.kind).value_or(Kind())->optional;
}

void Coverage::Listed(Kind kind, std::string_view ns, Extent extent) {
  Entries& entries = entries_[&*kind];
  auto found = entries.find(ns);
  if (found == entries.end()) found = entries.emplace(ns, Entry{}).first;
  Entry& entry = found->second;
  if (entry.reason.empty() || extent == Extent::kProven) entry = {std::max(entry.extent, extent)};
}

void Coverage::Failed(Kind kind, std::string_view ns, std::string reason, std::string detail) {
  entries_[&*kind][std::string(ns)] = {Extent::kAbsent, std::move(reason), std::move(detail)};
}

const Coverage::Entries& Coverage::entries(Kind kind) const {
  static const Entries kNone;
  const auto found = entries_.find(&*kind);
  return found == entries_.end() ? kNone : found->second;
}

const Coverage::Entries::value_type* Coverage::Deciding(Kind kind, std::string_view ns) const {
  const Entries& all = entries(kind);
  const auto everywhere = all.find("");
  const auto here = kind->namespaced ? all.find(ns) : everywhere;
  if (here == all.end()) return everywhere == all.end() ? nullptr : &*everywhere;
  const bool outranked = everywhere != all.end() && everywhere->second.extent == Extent::kProven;
  return outranked ? &*everywhere : &*here;
}

Extent Coverage::Of(Kind kind, std::string_view ns) const {
  const auto* deciding = Deciding(kind, ns);
  return deciding == nullptr ? Extent::kAbsent : deciding->second.extent;
}

Gap Coverage::GapIn(Kind kind, std::string_view ns) const {
  Gap gap{kind->id(), std::string(kind->namespaced ? ns : ""), "not-listed"};
  const auto* deciding = Deciding(kind, ns);
  if (deciding == nullptr) return gap;
  const auto& [where, entry] = *deciding;
  if (!entry.reason.empty()) return {gap.kind, where, entry.reason, entry.detail};
  if (entry.extent != Extent::kAbsent) gap.reason = "partial";
  return gap;
}

std::vector<Gap> Coverage::Failures() const {
  std::vector<Gap> failures = notes_;
  for (const Kind kind : AllKinds()) {
    for (const auto& [ns, entry] : entries(kind)) {
      if (Of(kind, ns) != Extent::kAbsent || entry.reason.empty()) continue;
      Gap gap{kind->id(), ns, entry.reason, entry.detail};
      if (!IsOptional(gap)) failures.push_back(std::move(gap));
    }
  }
  return failures;
}

}  // namespace truestatus::model
