#include "repair/step.h"

#include <fmt/core.h>

#include <array>

#include "base/json.h"
#include "base/text.h"

namespace truestatus::repair {
namespace {

Json ReadyCondition(bool ready, Time now) {
  Json condition = {{"type", "Ready"},
                    {"status", ready ? "True" : "False"},
                    {"lastTransitionTime", FormatTime(now)},
                    {"reason", nullptr},
                    {"message", nullptr}};
  if (!ready) {
    // With no reason, it would pass for the node lifecycle controller's mark.
    condition["reason"] = "NotServing";
    condition["message"] = "Set by truestatus repair, on evidence that the pod does not serve";
  }
  return condition;
}

}  // namespace

std::string_view Name(Action action) {
  constexpr std::array<std::string_view, 4> kNames{"annotate", "label", "mark-ready",
                                                   "mark-not-ready"};
  return kNames[static_cast<size_t>(action)];
}

std::string Describe(const Step& step) {
  const std::string object = step.object.key.str();
  if (step.is_nudge()) return fmt::format("{} {}", Name(step.action), object);
  return fmt::format("set Ready={} on {}", step.action == Action::kMarkReady ? "True" : "False",
                     object);
}

std::string SafetyOf(const Step& step) {
  switch (step.action) {
    case Action::kMarkReady:
      return "Sends the pod traffic. It is made only if the node's Lease is fresh, the container "
             "ids stay the same, and the kubelet shows every container ready now. The kubectl "
             "command checks none of that.";
    case Action::kMarkNotReady:
      return "Takes the pod out of its Services, even as their last backend. It is made only if "
             "the kubelet shows that the pod does not serve. The kubectl command does not check "
             "that.";
    default:
      return fmt::format(
          "Safe: it sets one {} on the object's own metadata. It starts no rollout and restarts "
          "nothing.",
          step.action == Action::kLabel ? "label" : "annotation");
  }
}

kube::Patch PatchOf(const Step& step, Time now) {
  const std::string version = std::to_string(step.resource_version);
  Json body;
  body["metadata"] = {{"uid", step.object.uid.view()}, {"resourceVersion", version}};
  kube::Patch patch{.object = step.object.key};
  if (step.is_nudge()) {
    const char* map = step.action == Action::kLabel ? "labels" : "annotations";
    body["metadata"][map][std::string(kNudgeKey)] = version;
  } else {
    patch.subresource = "status";
    patch.type = kube::PatchType::kStrategic;  // It leaves the other conditions alone.
    body["status"]["conditions"].push_back(ReadyCondition(step.action == Action::kMarkReady, now));
  }
  patch.body = DumpJson(body);
  return patch;
}

std::string KubectlCommand(const Step& step, Time now, std::string_view flags) {
  const kube::Patch patch = PatchOf(step, now);
  std::vector<std::string> words{"kubectl"};
  if (!flags.empty()) words.emplace_back(flags);
  words.insert(words.end(),
               {"-n", ShellWord(patch.object.ns.view()), "patch", ShellWord(patch.object.str())});
  if (!patch.subresource.empty()) words.push_back("--subresource=" + patch.subresource);
  words.insert(words.end(), {fmt::format("--type={}", Name(patch.type)),
                             fmt::format("--field-manager={}", model::kFieldManager), "-p",
                             ShellWord(patch.body)});
  return Join(words, " ");
}

}  // namespace truestatus::repair
