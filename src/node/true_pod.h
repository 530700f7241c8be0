#pragma once

#include <string>
#include <string_view>

#include "node/pod_facts.h"
#include "node/pod_list.h"

namespace truestatus::node {

// Its value is JSON: {"corrected": [paths], "unverified": [paths]}, and "specFrom": a time, while
// the kubelet does not answer.
inline constexpr std::string_view kVerificationAnnotation = "truestatus/verification";

struct TruePod {
  std::string json;
  bool corrected = false;
  bool unverified = false;
};

// The pod as the kubelet lists it, with the status that the facts justify, and the annotation.
TruePod CorrectPod(const ListedPod& listed, const PodFacts& facts);

}  // namespace truestatus::node
