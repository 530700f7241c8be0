#pragma once

#include <algorithm>
#include <cstdint>
#include <span>
#include <vector>

#include "model/labels.h"
#include "model/store.h"
#include "model/symbol.h"

namespace truestatus::model {

// Stands for a pair of Symbols, for as long as both are alive.
inline uint64_t PairId(const Symbol& first, const Symbol& second) {
  return uint64_t{first.id()} << 32U | second.id();
}

// Stands for one label in one namespace. Two may collide, so what it finds must be checked.
inline uint64_t LabelId(const Symbol& ns, const Label& label) {
  const std::hash<std::string_view> hash;
  return (hash(label.first) * 31 + hash(label.second)) * 0x9E3779B97F4A7C15U + ns.id();
}

// Most pods have one of these, which a selector only ever names beside a workload's own labels.
inline bool WorthIndexing(std::string_view key) {
  return key != "pod-template-hash" && key != "controller-revision-hash" &&
         key != "pod-template-generation";
}

// Lists of LabelIds. Whatever the selector matches has one label from each list.
inline std::vector<std::vector<uint64_t>> NeededLabels(const Symbol& ns, const Selector& selector) {
  std::vector<std::vector<uint64_t>> needed;
  for (const Label& label : selector.match_labels) {
    if (WorthIndexing(label.first)) needed.push_back({LabelId(ns, label)});
  }
  for (const Requirement& requirement : selector.expressions) {
    if (requirement.op != Operator::kIn || requirement.values.empty()) continue;
    if (!WorthIndexing(requirement.key.view())) continue;
    std::vector<uint64_t>& ids = needed.emplace_back();
    for (const Symbol& value : requirement.values) {
      ids.push_back(LabelId(ns, {requirement.key.view(), value.view()}));
    }
    std::ranges::sort(ids);
    ids.erase(std::unique(ids.begin(), ids.end()), ids.end());
  }
  return needed;
}

// Objects filed under numbers.
template <typename T>
class Index {
 public:
  void Add(uint64_t id, const T& object) {
    List* const list = lists_.Find(id);
    std::vector<const T*>& objects = (list != nullptr ? *list : lists_.Add({id})).objects;
    // Doubling would leave a third of all these lists' memory unused.
    if (objects.size() == objects.capacity()) objects.reserve(objects.size() * 5 / 4 + 3);
    objects.push_back(&object);
  }

  // Does nothing if the object is not filed there.
  void Remove(uint64_t id, const T& object) {
    List* const list = lists_.Find(id);
    if (list == nullptr) return;
    std::vector<const T*>& objects = list->objects;
    const auto found = std::find(objects.rbegin(), objects.rend(), &object);
    if (found == objects.rend()) return;
    *found = objects.back();
    objects.pop_back();
    if (objects.empty()) lists_.Erase(id);
  }

  std::span<const T* const> operator[](uint64_t id) const {
    const List* const list = lists_.Find(id);
    return list == nullptr ? std::span<const T* const>() : list->objects;
  }

  // None is empty.
  template <typename Visit>
  void ForEachList(Visit visit) const {
    lists_.ForEach([&](const List& list) { visit(list.objects); });
  }

 private:
  struct List {
    uint64_t id = 0;
    std::vector<const T*> objects;
  };
  struct ListId {
    uint64_t operator()(const List& list) const { return list.id; }
  };

  Store<List, ListId> lists_;
};

// Objects with a selector, found from the labels that it matches. Each is filed under one label
// that it needs, the rarest so far, so that a label common to all does not make a search linear.
template <typename T>
class SelectorIndex {
 public:
  void Add(const T& object) {
    const std::vector<std::vector<uint64_t>> choices = Choices(object);
    const auto crowd = [&](const std::vector<uint64_t>& ids) { return index_[ids[0]].size(); };
    for (const uint64_t id : *std::ranges::min_element(choices, {}, crowd)) index_.Add(id, object);
  }

  void Remove(const T& object) {
    for (const std::vector<uint64_t>& ids : Choices(object)) {
      for (const uint64_t id : ids) index_.Remove(id, object);
    }
  }

  std::vector<const T*> Selecting(const Symbol& ns, const Labels& labels) const {
    std::vector<const T*> found;
    const auto search = [&](const Label& label) {
      for (const T* object : index_[LabelId(ns, label)]) {
        if (object->meta.ns == ns && object->selector.Matches(labels)) found.push_back(object);
      }
    };
    search({});
    for (const Label& label : labels) {
      if (WorthIndexing(label.first)) search(label);
    }
    std::ranges::sort(found);
    found.erase(std::unique(found.begin(), found.end()), found.end());
    return found;
  }

  std::vector<const T*> WithNoSelector(const Symbol& ns) const {
    std::vector<const T*> found;
    for (const T* object : index_[LabelId(ns, kAbsent)]) {
      if (object->meta.ns == ns && object->selector.absent) found.push_back(object);
    }
    return found;
  }

 private:
  static constexpr Label kAbsent{"", "absent"};  // No object has a label with no key.

  static std::vector<std::vector<uint64_t>> Choices(const T& object) {
    if (object.selector.absent) return {{LabelId(object.meta.ns, kAbsent)}};
    std::vector<std::vector<uint64_t>> choices = NeededLabels(object.meta.ns, object.selector);
    if (choices.empty()) choices.push_back({LabelId(object.meta.ns, {})});
    return choices;
  }

  Index<T> index_;
};

}  // namespace truestatus::model
