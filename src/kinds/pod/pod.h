#pragma once

#include <string_view>

#include "model/descriptor.h"
#include "model/pod.h"

// Every other kind rests on pods, so the struct is in model/pod.h, and what a pod should say in
// status/pod.h.
namespace truestatus::kinds {

namespace rule {
inline constexpr std::string_view kContainerStateStale = "container-state-stale";
inline constexpr std::string_view kPodStuckNotReady = "pod-stuck-not-ready";
inline constexpr std::string_view kPodTerminalButReady = "pod-terminal-but-ready";
inline constexpr std::string_view kPodConditionsWrong = "pod-conditions-wrong";
inline constexpr std::string_view kPodPhaseWrong = "pod-phase-wrong";
inline constexpr std::string_view kStaticPodMismatch = "static-pod-mismatch";
inline constexpr std::string_view kPodOnlyOnNode = "pod-only-on-node";
}  // namespace rule

void ReadPod(const decode::Value& object, model::Pod& pod);

void JudgePod(const model::Pod& pod, verify::Inquiry& inquiry);

// Holds a pod against what its kubelet and its runtime say. Part of JudgePod.
void JudgeAgainstNode(const model::Pod& pod, verify::Inquiry& inquiry);

// For one of Cluster::phantom_pods. It is in the unit of its name, beside any pod that has that
// name.
void JudgePhantom(const model::Pod& pod, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
