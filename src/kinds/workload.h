#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "explain/tree.h"
#include "model/descriptor.h"
#include "model/meta.h"
#include "status/facts.h"

// What the kinds that keep pods running share. An absent counter is 0, and those whose absence
// means "not reported" are optional.
namespace truestatus::kinds {

struct PodTemplate {
  // Equal for templates that the Deployment controller takes for equal. It leaves out the label
  // pod-template-hash.
  uint64_t digest = 0;
  model::Labels labels;
};

struct IntOrPercent {
  int32_t value = 0;
  bool percent = false;
};

enum class Rounding : uint8_t { kDown, kUp };

int32_t Resolve(IntOrPercent amount, int32_t whole, Rounding rounding);

enum class Strategy : uint8_t { kRollingUpdate, kRecreate, kOnDelete };

// What the four kinds that keep pods running have in common.
struct Workload {
  model::Meta meta;
  model::Selector selector;
  PodTemplate pod_template;
  Seconds min_ready{0};
  int32_t observed_generation = 0;
  std::vector<model::Condition> conditions;
};

// The mark of a workload's Shape.
inline constexpr std::string_view kTemplatesContainers = "spec.template.spec.containers";

std::optional<IntOrPercent> ReadIntOrPercent(const decode::Value& value);
Strategy ReadStrategy(const decode::Value& strategy);
void ReadWorkload(const decode::Value& spec, const decode::Value& status, Workload& workload);

// The corrected view counts a pod that is stuck at Ready=False. But no Service sends it traffic.
int32_t CountServing(std::span<const status::Share> shares, status::Counter counter);

// "shows 2/3": what `kubectl get` prints under READY.
std::string ShowsReady(int32_t ready, int32_t wanted);
// "2/3 available", and of the other counts only those that tell more.
std::string CountsText(int32_t wanted, int32_t available, int32_t ready, int64_t old);

explain::TreeNode StartWorkload(explain::TreeBuilder& builder, model::Kind kind,
                                const Workload& workload);
// How many pods there are. Input that may be partial cannot show that one does not exist.
int32_t Existing(const explain::TreeBuilder& builder, const model::Meta& owner, int32_t reported,
                 int32_t found);
// Null if none is missing.
explain::TreeNode* AddMissing(explain::TreeBuilder& builder, explain::TreeNode& parent,
                              const Workload& owner, int32_t wanted, int32_t existing);
void NoteStrategy(explain::TreeNode& branch, Strategy strategy, bool has_old_pods);

}  // namespace truestatus::kinds
