#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <unordered_set>
#include <vector>

#include "verify/chain.h"
#include "verify/report.h"

namespace truestatus::live {

// Which part of each kind a question needs, so that its cost does not grow with the cluster. It
// follows the edges from what has been read so far, and only ever grows. It does no I/O.
//
// A part is enough to show that all agrees, and why something is unwell. It is never enough to
// accuse: what else could excuse a status is not among the edges. So a doubt widens it to all.
class Focus {
 public:
  enum class Reading : uint8_t {
    kLists,
    kWatches,  // No two of a kind may overlap, and it need only tell whether objects are done.
  };

  Focus(verify::Scope scope, Reading reading) : scope_(std::move(scope)), reading_(reading) {}

  // Call it once all that ListsOf gave has been read. Returns whether there is more now.
  bool Advance(const model::Cluster& cluster);
  // Widens it, if the report doubts something in it. Returns whether it did.
  bool Heed(const verify::Report& report, const model::Cluster& cluster);
  void Widen() { wide_ = true; }
  bool wide() const { return wide_; }

  // What to read in place of all of the kind in that namespace. It may be nothing.
  std::vector<verify::Listing> ListsOf(model::Kind kind, const std::string& ns) const;

 private:
  struct Part {
    bool whole = false;
    std::set<std::string> names;
    std::vector<model::Selector> selectors;
    std::set<int> rounds;  // In which its selectors grew.
  };

  void VisitTarget(const model::Cluster& cluster, const verify::Target& target);
  void Visit(const model::Cluster& cluster, const model::ObjectKey& key);
  void AddOwnersOfSelected(const model::Cluster& cluster, const model::ObjectKey& key,
                           model::Kind kind);
  void AddWhatExplains(const model::Cluster& cluster, const model::ObjectKey& key);
  void AddWhatExplains(const model::Cluster& cluster, const model::Pod& pod);
  void AddObject(const model::Cluster& cluster, const model::ObjectKey& key);
  void AddWarningsAbout(const model::Cluster& cluster, const model::Meta& meta);
  void Add(const verify::Listing& listing);
  void AddTo(Part& part, const verify::Listing& listing);
  bool watches() const { return reading_ == Reading::kWatches; }

  verify::Scope scope_;
  Reading reading_;
  bool wide_ = false;
  bool grew_ = false;
  int round_ = 0;
  std::map<std::pair<model::Kind, std::string>, Part> parts_;  // Those of "" hold all the others.
  // As of the latest Advance.
  std::unordered_set<model::ObjectKey> units_;
  std::unordered_set<model::ObjectKey> named_;
};

}  // namespace truestatus::live
