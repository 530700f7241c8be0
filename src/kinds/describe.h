#pragma once

#include <algorithm>
#include <concepts>
#include <functional>
#include <memory>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "base/text.h"
#include "decode/fields.h"
#include "explain/tree_builder.h"
#include "kinds/standing.h"
#include "model/descriptor.h"
#include "model/table.h"
#include "status/derivations.h"
#include "verify/inquiry.h"
#include "verify/nudge.h"

// How a kind is described. See docs/architecture.md.
namespace truestatus::kinds {

using decode::Value;
using explain::TreeBuilder;
using explain::TreeNode;
using model::Relation;
using model::Role;
using model::Shape;
using status::Derived;
using verify::Finding;
using verify::Inquiry;
using verify::Nudge;

using Edges = std::vector<model::Edge>;
using Rules = std::vector<model::Rule>;
using Nudges = std::vector<Nudge>;

inline constexpr bool kNoNudgeHelps = false;

// A Namespace that is being deleted takes no new pods, and one of OpenShift's limits the nodes.
inline model::Edge InItsNamespace() {
  return {Relation::kItsNamespace, model::Namespace::kKind, Role::kFact, false};
}

template <typename Pointers>
std::vector<model::ObjectKey> KeysOfAll(const Pointers& objects) {
  std::vector<model::ObjectKey> keys;
  for (const auto* object : objects) keys.push_back(model::KeyOf(*object));
  return keys;
}

template <typename T>
void SortByName(std::vector<const T*>& objects) {
  std::ranges::sort(objects, {}, [](const T* object) { return object->meta.name.view(); });
}

// A member that does not compile if it is left out.
template <typename T>
struct Given {
  Given() = delete;
  template <std::convertible_to<T> From>
  Given(From from) : value(std::move(from)) {}  // NOLINT(google-explicit-constructor)

  T value;
};

template <typename T>
struct Storage {
  Given<std::function<void(const Value& object, T& into)>> read;  // `meta` has been read already.
  Given<std::string> captured;  // The fields that `read` needs; see capture/strip.cpp.
  Given<Shape> shape;
};

template <typename T>
using JudgeBy = std::function<void(const T&, Inquiry&)>;

template <typename T>
struct Judging {
  Given<Edges> edges;  // To every kind that `judge` reads.
  Given<Rules> rules;
  // By its key where the object need not exist, or may have nothing to judge. It then calls Begin.
  Given<std::variant<JudgeBy<T>, JudgeBy<model::ObjectKey>>> judge;
  Given<std::function<TreeNode(TreeBuilder&, const T&)>> explain;
  // Whether it is done, and if not, why.
  Given<std::function<Standing(TreeBuilder&, const T&)>> standing;
  Given<std::function<Nudges(const Finding&, const model::Cluster&)>> nudges;  // Mildest first.
  // What a wrong status below does to it, to follow its name: "shows 2/3". Empty for nothing.
  Given<std::function<std::string(const T&, const model::ObjectKey& wrong, const model::Cluster&)>>
      effect;
  std::string controller = Lowercase(T::kKind->name) + "-controller";
  bool can_contradict_itself = false;  // So the monitor judges each version, however brief.
};

namespace internal {

template <typename T>
model::Descriptor DescribeStorage(Storage<T> storage) {
  const auto read = [fill = std::move(storage.read.value)](const Value& object, model::Meta meta) {
    T typed;
    typed.meta = std::move(meta);
    fill(object, typed);
    return model::Object(std::move(typed));
  };
  return {T::kKind, [] { return std::make_unique<model::TableOf<T>>(); }, read,
          std::move(storage.captured.value), std::move(storage.shape.value)};
}

}  // namespace internal

// For a kind that is only evidence.
template <typename T>
requires(!T::kKind->judged) model::Descriptor Describe(Storage<T> storage) {
  return internal::DescribeStorage(std::move(storage));
}

template <typename T>
requires(T::kKind->judged) model::Descriptor Describe(Storage<T> storage, Judging<T> judging) {
  using Key = model::ObjectKey;
  model::Descriptor descriptor = internal::DescribeStorage(std::move(storage));
  descriptor.edges = std::move(judging.edges.value);
  descriptor.rules = std::move(judging.rules.value);
  descriptor.judge = [judge = judging.judge.value](const Key& unit, Inquiry& inquiry) {
    if (judge.index() == 1) return std::get<1>(judge)(unit, inquiry);
    const T* object = inquiry.cluster().Find<T>(unit.ns, unit.name);
    if (object == nullptr) return;
    inquiry.Begin(T::kKind, object->meta);
    std::get<0>(judge)(*object, inquiry);
  };
  descriptor.explain = [explain = judging.explain.value](TreeBuilder& builder, const Key& key) {
    return explain(builder, *builder.cluster().Find<T>(key.ns, key.name));
  };
  descriptor.standing = [standing = judging.standing.value](TreeBuilder& builder, const Key& key) {
    return standing(builder, *builder.cluster().Find<T>(key.ns, key.name));
  };
  descriptor.nudges = std::move(judging.nudges.value);
  descriptor.effect = [effect = judging.effect.value](const Key& key, const Key& wrong,
                                                      const model::Cluster& cluster) {
    return effect(*cluster.Find<T>(key.ns, key.name), wrong, cluster);
  };
  descriptor.controller = std::move(judging.controller);
  descriptor.can_contradict_itself = judging.can_contradict_itself;
  return descriptor;
}

inline constexpr auto kNoEffect = [](const auto& /*object*/, const model::ObjectKey& /*wrong*/,
                                     const model::Cluster& /*cluster*/) { return std::string(); };

// For a controller that polls, or that a write could make do harm.
inline Nudges NoNudges(const Finding& /*finding*/, const model::Cluster& /*cluster*/) { return {}; }

inline bool IsLostEvent(const Finding& finding) {
  return finding.cause && finding.cause->kind == verify::CauseKind::kLostEvent;
}

inline constexpr const char* kFillsTheHole =
    "An API server's cache missed its last change, and any write to it fills that hole.";

inline Nudges AnnotateItself(const Finding& finding, const model::Cluster& /*cluster*/) {
  return {{finding.object.key, IsLostEvent(finding)
                                   ? kFillsTheHole
                                   : "Any write to it makes its controller count again."}};
}

}  // namespace truestatus::kinds
