#pragma once

#include <span>
#include <unordered_map>
#include <vector>

#include "explain/tree.h"

namespace truestatus::explain {

// What the Judge found in some branches.
struct Doubt {
  bool disputed = false;
  bool unknown = false;
};

Doubt DoubtBelow(const TreeNode& branch);

// Builds one tree. It asks the Judge once for each unit, and keeps the findings of every object
// that it hands out, so that folding loses none.
class TreeBuilder {
 public:
  TreeBuilder(const Subject& subject, bool fold);

  // A branch for the object, with its label and its judgement.
  TreeNode Start(const model::ObjectKey& key);
  // All that was judged together with `unit`: for a Service, its Endpoints and slices.
  const std::vector<verify::Judgement>& JudgementsOf(const model::ObjectKey& unit);

  // Fills `actual`, once the children are there. Where the Judge found nothing here or below, what
  // is reported is true. Otherwise `recounted` is. `doubt` is of children that are not attached.
  static void Settle(TreeNode& branch, std::string recounted, Doubt doubt = {});

  const model::Cluster& cluster() const { return facts_.cluster; }
  const status::Facts& facts() const { return facts_; }  // As corrected.
  Seconds grace() const { return options_.grace; }
  bool folds() const { return fold_; }
  // Whether it has had a branch, as it has if owners form a loop.
  bool Shows(const model::ObjectKey& key) const { return by_unit_.contains(key); }

  Explanation Finish(const model::ObjectKey& object, TreeNode root) &&;

  // Off for a caller that asks only what falls short. `actual` then misses the findings of the
  // rest.
  bool shows_counted_pods = true;

 private:
  verify::Options options_;
  verify::Sightings sightings_;
  verify::Judge judge_;
  status::Facts facts_;
  bool fold_;
  std::unordered_map<model::ObjectKey, std::vector<verify::Judgement>> by_unit_;
  std::unordered_map<model::ObjectKey, const verify::Judgement*> shown_;
};

// By the Descriptor of its kind. The object must exist.
TreeNode BuildTree(TreeBuilder& builder, const model::ObjectKey& key);
// Or else a leaf that says "not found" or "not read".
TreeNode BuildTreeIfFound(TreeBuilder& builder, const model::ObjectKey& key);
TreeNode ExplainNode(TreeBuilder& builder, const model::Node& node);
TreeNode ExplainPod(TreeBuilder& builder, const model::Pod& pod);

// One line for children that have nothing to show, if there are any: "3 earlier Jobs".
void AddFold(TreeNode& parent, std::vector<Member> members, std::string_view noun,
             std::string remark = "");

// Adds its reason and message as a note.
void NoteCondition(TreeNode& branch, const model::Condition& condition);

struct PodListing {
  bool has_revisions = false;   // A pod that is not counted as updated may be outdated.
  bool knows_revision = false;  // Such a pod is outdated for certain.
  bool under_node = false;      // Name each pod's namespace, and leave out its node.
};

// Adds the pods to the branch, those in trouble first, and folds those that are alike.
void AddPods(TreeBuilder& builder, TreeNode& parent, std::span<const status::Share> shares,
             PodListing listing = {});

}  // namespace truestatus::explain
