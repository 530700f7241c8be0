#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "explain/reason.h"
#include "verify/judge.h"

// The chain under one object. It holds the Judge's verdicts and the recounts' reasons, and makes
// none of its own.
namespace truestatus::explain {

enum class Part : uint8_t {
  kObject,
  kContainer,
  kFold,      // Several objects that are alike.
  kMissing,   // Pods that should exist, and do not.
  kResource,  // One key of a quota.
};

struct Member {
  model::ObjectKey key;
  model::Symbol node;
};

struct TreeNode {
  Part part = Part::kObject;
  std::string label;   // "deployment/web", "container main", "497 pods"
  std::string remark;  // "revision 2"
  // At a glance: "2/3 available". `actual` is empty where there is nothing to compare with.
  std::string reported;
  std::string actual;
  std::optional<verify::Judgement> judgement;  // For a fold, that of its first member.
  std::optional<Reason> reason;                // For a fold, that of its first member.
  std::vector<std::string> notes;
  bool outdated = false;        // Of an earlier revision, which a rollout replaces.
  size_t count = 1;             // How many objects it stands for.
  std::vector<Member> members;  // Of a fold.
  std::vector<TreeNode> children;

  verify::Verdict verdict() const { return judgement ? judgement->verdict : verify::Verdict::kOk; }
};

// Stands for `actual` where the facts are missing.
inline constexpr std::string_view kCannotTell = "cannot tell";

struct Explanation {
  verify::ObjectRef object;
  Time now;
  verify::NowSource now_source = verify::NowSource::kServer;
  TreeNode root;
  verify::Verdict verdict = verify::Verdict::kOk;  // The worst in the tree.
  std::vector<verify::Finding> findings;           // Worst first.
  int judged = 0;                                  // Objects whose verdict is not `unknown`.
  int ignored = 0;
  std::vector<model::Gap> gaps;
};

struct Subject {
  const model::Cluster& cluster;
  const verify::Options& options;
  const verify::Sightings& sightings;
};

// `object` must be in the cluster, and of a kind that is judged or a Service.
Explanation Explain(const Subject& subject, const model::ObjectKey& object, bool fold = true);

// The branch, and then each below it.
void Walk(const TreeNode& branch, const std::function<void(const TreeNode&)>& visit);

}  // namespace truestatus::explain
