#include <algorithm>

#include "kinds/custom/custom.h"
#include "kinds/custom/vocabulary.h"
#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

// An operator may pass through a failure on its way.
constexpr Seconds kFailureLasts{2};

// Kubernetes' own kinds that have no struct here configure something, and report no progress.
bool IsOfKubernetes(model::Kind kind) {
  constexpr std::string_view kGroups =
      "admissionregistration.k8s.io apps autoscaling batch certificates.k8s.io coordination.k8s.io "
      "extensions flowcontrol.apiserver.k8s.io networking.k8s.io node.k8s.io policy "
      "rbac.authorization.k8s.io resource.k8s.io scheduling.k8s.io storage.k8s.io";
  return kind->api_version == "v1" || IsIn(kind->group(), kGroups);
}

Standing StandingOfDefinition(const model::CustomResource& crd) {
  const model::Condition& names = model::FindCondition(crd.conditions, "NamesAccepted");
  if (names.status == model::Truth::kFalse) {
    return {State::kFailed, "names-refused", "its names are not accepted", names.message.str()};
  }
  return model::FindCondition(crd.conditions, "Established").holds()
             ? Standing{State::kDone, "established", "it is established"}
             : Standing{State::kWaiting, "not-established", "it is not established"};
}

Standing ByConventions(const model::CustomResource& resource, Seconds grace) {
  using enum model::OwnWord::Gist;
  const auto& [gist, text, message] = resource.own_word;
  const auto says = [&, &text = text, &message = message](State state, const char* code,
                                                          Seconds patience = {}) {
    return Standing{state, code, text.str(), message.str(), false, patience};
  };
  switch (gist) {
    case kDone:
      return says(State::kDone, "says-done");
    case kBusy:
      return says(State::kWaiting, "under-way");
    case kPaused:
      return says(State::kWaiting, "paused");
    case kUnobserved:
      return Unobserved(resource.meta);
    case kErring:
      return says(State::kFailed, "error", grace);
    case kFailed:
      return says(State::kFailed, "failed", kFailureLasts);
    case kSilent:
    case kUnclear:
      break;
  }
  return says(State::kUnknown, "unreadable", grace);
}

// "status.readyReplicas >= spec.replicas"
std::string TextOf(const Tests& tests) {
  std::vector<std::string> texts;
  for (const Test& test : tests) texts.push_back(test.text);
  return Join(texts, ", and ");
}

Standing ByItsWord(const model::CustomResource& resource, Seconds grace) {
  if (resource.kind->id() == "CustomResourceDefinition.apiextensions.k8s.io")
    return StandingOfDefinition(resource);
  if (!resource.has_status)
    return {State::kUnknown, "no-status", "it has no status", "", false, grace};
  if (resource.observed_generation.value_or(INT64_MAX) < resource.meta.generation)
    return Unobserved(resource.meta);
  const Definition& definition = DefinitionOf(resource.kind);
  if (!definition.failed.empty() && Holds(definition.failed, resource, nullptr)) {
    return {
        State::kFailed, "failed",     TextOf(definition.failed), resource.own_word.message.str(),
        false,          kFailureLasts};
  }
  if (definition.done.empty()) return ByConventions(resource, grace);
  return {State::kWaiting, "defined"};
}

}  // namespace

Standing StandingOfCustom(TreeBuilder& builder, const model::ObjectKey& key) {
  const model::CustomResource& resource = *builder.cluster().FindCustom(key);
  const Definition& definition = DefinitionOf(key.kind);
  const bool tested = !definition.done.empty() || !definition.failed.empty();
  if (definition.passive || (IsOfKubernetes(key.kind) && !tested))
    return kOnceItExists(builder, resource);
  Standing standing = ByItsWord(resource, builder.grace());
  standing.verified = false;
  if (standing.code == "defined") {
    const CustomRecount& recount = Derived<RecountCustom>(resource, builder.facts());
    Tests unmet = definition.done;
    std::erase_if(unmet, [&](const Test& test) { return Holds(Tests{test}, resource, &recount); });
    standing = unmet.empty()
                   ? Standing{State::kDone, "defined", TextOf(definition.done)}
                   : Standing{State::kWaiting, "under-way", "it waits until " + TextOf(unmet)};
    standing.verified = !definition.counts.empty() && recount.lacking.empty();
    standing.status_behind = unmet.empty() && !Holds(definition.done, resource, nullptr);
    if (standing.status_behind) standing.detail = "its status does not say so";
  }
  if (standing.code != "under-way") return standing;
  // Only a definition says that these pods are what it waits for.
  Standing held = HeldBy(builder, FindHolds(builder, key), standing.summary);
  if (held.summary == standing.summary) return standing;
  if (definition.children.empty()) held.state = State::kWaiting;
  // We cannot tell which of them the operator is about to replace.
  held.patience = std::max(held.patience, builder.grace());
  held.verified = standing.verified;
  return held;
}

}  // namespace truestatus::kinds
