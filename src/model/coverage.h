#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "model/kind.h"

namespace truestatus::model {

enum class Extent : uint8_t {
  kAbsent,   // Nothing says that the kind was listed.
  kAssumed,  // It was listed, but perhaps with a selector: kubectl's output.
  kProven,   // It was listed in full: a live list, or a bundle's file.
};

// Something that was left unchecked, and why.
struct Gap {
  std::string kind;  // Empty if a file's kind is not known.
  std::string ns;    // Empty for all namespaces.
  // "forbidden", "unreadable", "failed", "not-served", "not-listed", "partial", "redacted",
  // "foreign" or "not-judged".
  std::string reason;
  std::string detail;  // The file or the error, where there is one.
  size_t count = 0;    // For "not-judged": how many objects.

  auto operator<=>(const Gap&) const = default;
};

// Whether it is only that a kind is refused which an earlier release's role does not have.
bool IsOptional(const Gap& gap);

// An object that a manifest names, of a kind that has no rule.
struct UnjudgedObject {
  std::string kind;  // With its group, if it has one: "ScaledObject.keda.sh".
  std::string ns;
  std::string name;
};

// Which kinds were listed where. An empty namespace stands for all of them.
class Coverage {
 public:
  struct Entry {
    Extent extent = Extent::kAbsent;
    std::string reason;  // Why it is absent, if it was tried.
    std::string detail;
  };
  using Entries = std::map<std::string, Entry, std::less<>>;  // By namespace.

  // Never lowers the extent. It ends a failure, unless that failure outweighs it: what is only
  // assumed cannot vouch for a list that could not be read.
  void Listed(Kind kind, std::string_view ns, Extent extent);
  // The list was tried and failed, so the kind is absent there, whatever was known before.
  void Failed(Kind kind, std::string_view ns, std::string reason, std::string detail = "");
  // Only what a question needs is listed. That proves an owner's children, but no total.
  void Narrowed(Kind kind) { narrowed_.insert(&*kind); }
  void Widened(Kind kind) { narrowed_.erase(&*kind); }
  // A gap that belongs to no kind of ours.
  void Note(Gap gap) { notes_.push_back(std::move(gap)); }

  Extent Of(Kind kind, std::string_view ns) const;
  bool IsNarrowed(Kind kind) const { return narrowed_.contains(&*kind); }
  // Why `kind` is not proven in `ns`.
  Gap GapIn(Kind kind, std::string_view ns) const;
  // Every note, and every failure but the refusal of an optional kind.
  std::vector<Gap> Failures() const;

  const Entries& entries(Kind kind) const;
  const std::vector<Gap>& notes() const { return notes_; }

 private:
  // The entry that decides for `ns`, or null.
  const Entries::value_type* Deciding(Kind kind, std::string_view ns) const;

  std::map<const KindInfo*, Entries> entries_;
  std::set<const KindInfo*> narrowed_;
  std::vector<Gap> notes_;
};

}  // namespace truestatus::model
