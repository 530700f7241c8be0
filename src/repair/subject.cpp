#include "repair/subject.h"

#include <tuple>

#include "verify/chain.h"

namespace truestatus::repair {
namespace {

using verify::Verdict;

// The finding that best continues the subject's, or null. Another rule's finding on the same
// object counts too, or a status that went from one falsehood to another would pass for right.
const verify::Finding* Successor(const Subject& subject, const verify::UnitResult& result) {
  const auto likeness = [&](const verify::Finding& finding) {
    return std::tuple(finding.object.key == subject.object.key, finding.rule == subject.rule,
                      finding.verdict);
  };
  const verify::Finding* best = nullptr;
  for (const verify::Judgement& judgement : result.objects) {
    for (const verify::Finding& finding : judgement.findings) {
      const bool related = finding.object.key == subject.object.key || finding.rule == subject.rule;
      if (!related || finding.verdict < Verdict::kSettling) continue;
      if (best == nullptr || likeness(finding) > likeness(*best)) best = &finding;
    }
  }
  return best;
}

}  // namespace

Subject SubjectOf(const verify::Finding& finding, const model::Cluster& cluster) {
  const model::ObjectKey unit = verify::UnitOf(cluster, finding.object.key);
  const model::Meta* meta = cluster.FindMeta(unit);
  return {{unit, meta != nullptr ? meta->uid : model::Symbol()}, finding.object, finding.rule};
}

std::pair<Standing, verify::Finding> JudgeAgain(const Subject& subject,
                                                verify::Examination& examination) {
  const model::Meta* meta = examination.cluster.FindMeta(subject.unit.key);
  if (!subject.unit.uid.empty() && (meta == nullptr || meta->uid != subject.unit.uid)) {
    return {Standing::kGone, {}};
  }
  const verify::Judge judge(examination.cluster, examination.options, &examination.sightings);
  const verify::UnitResult result = judge(subject.unit.key);
  if (const verify::Finding* finding = Successor(subject, result)) {
    return {finding->verdict == Verdict::kWrong ? Standing::kWrong : Standing::kInDoubt, *finding};
  }
  for (const verify::Judgement& judgement : result.objects) {
    if (judgement.object.key == subject.object.key && judgement.verdict == Verdict::kUnknown) {
      return {Standing::kUnknown, {}};
    }
  }
  return {Standing::kRight, {}};
}

}  // namespace truestatus::repair
