#pragma once

#include <algorithm>
#include <functional>
#include <numeric>
#include <optional>
#include <span>
#include <vector>

#include "model/index.h"
#include "model/object.h"
#include "model/store.h"

namespace truestatus::model {

// The objects of one kind, for code that serves every kind.
class Table {
 public:
  using Metas = std::vector<const Meta*>;

  virtual ~Table() = default;

  // Adds the object, or replaces the one of its name.
  virtual void Put(Object object) = 0;
  virtual void Erase(const ObjectKey& key) = 0;

  virtual size_t size() const = 0;
  virtual void ForEachMeta(const std::function<void(const Meta&)>& visit) const = 0;

  // Each is empty if there is no such object, or the kind has no such field.
  virtual const Meta* FindMeta(const ObjectKey& key) const = 0;
  virtual std::optional<Object> Copy(const ObjectKey& key) const = 0;
  virtual const Selector* SelectorOf(const ObjectKey& key) const = 0;
  virtual std::optional<Named> NamedBy(const ObjectKey& key) const = 0;
  virtual std::optional<int32_t> ScaleOf(const ObjectKey& key) const = 0;  // spec.replicas

  // As the lookups of TableOf.
  virtual std::vector<Symbol> Namespaces() const = 0;
  virtual Metas MetasIn(const Symbol& ns) const = 0;
  virtual Metas MetasOwnedBy(const Meta& owner) const = 0;
  virtual Metas MetasNaming(const Symbol& ns, const Symbol& name) const = 0;
  virtual Metas MetasSelecting(const Meta& selected) const = 0;
  virtual Metas MetasMatching(const Symbol& ns, const Selector& selector) const = 0;

  // These two indexes are costly, so each is kept only where an edge needs it. Set them first.
  bool indexes_selectors = false;
  bool indexes_labels = false;
};

// It goes by T's members: `meta`, and any of `selector`, `replicas` and named().
template <typename T>
class TableOf final : public Table {
 public:
  using Span = std::span<const T* const>;

  const T* Find(const Symbol& ns, const Symbol& name) const {
    return store_.Find(PairId(ns, name));
  }

  std::vector<const T*> All() const {
    std::vector<const T*> all;
    all.reserve(size());
    store_.ForEach([&](const T& object) { all.push_back(&object); });
    return all;
  }

  Span In(const Symbol& ns) const { return by_namespace_[ns.id()]; }
  Span OwnedBy(const Meta& owner) const { return by_owner_[PairId(owner.ns, owner.uid)]; }
  Span Naming(const Symbol& ns, const Symbol& name) const {
    return by_named_[LabelId(ns, {"", name.view()})];
  }

  std::vector<const T*> Selecting(const Meta& selected) const {
    if constexpr (kSelects) return selectors_.Selecting(selected.ns, selected.labels);
    return {};
  }

  std::vector<const T*> WithNoSelector(const Symbol& ns) const {
    return selectors_.WithNoSelector(ns);
  }

  std::vector<const T*> Matching(const Symbol& ns, const Selector& selector) const {
    std::vector<const T*> matching;
    if (selector.absent) return matching;
    const auto search = [&](Span candidates) {
      for (const T* one : candidates) {
        if (one->meta.ns == ns && selector.Matches(one->meta.labels)) matching.push_back(one);
      }
    };
    const auto crowd = [&](const std::vector<uint64_t>& ids) {
      return std::transform_reduce(ids.begin(), ids.end(), size_t{0}, std::plus(),
                                   [&](uint64_t id) { return by_label_[id].size(); });
    };
    if (const auto needed = NeededLabels(ns, selector); indexes_labels && !needed.empty()) {
      for (const uint64_t id : *std::ranges::min_element(needed, {}, crowd)) search(by_label_[id]);
    } else {
      search(In(ns));
    }
    return matching;
  }

  void Put(Object any) override {
    T& object = *any.As<T>();
    T* const stored = store_.Find(NameId()(object));
    if (stored == nullptr) return File(store_.Add(std::move(object)), true);
    const bool refile = !FiledAlike(*stored, object);
    if (refile) File(*stored, false);
    *stored = std::move(object);
    if (refile) File(*stored, true);
  }

  void Erase(const ObjectKey& key) override {
    const T* const found = Find(key.ns, key.name);
    if (found == nullptr) return;
    File(*found, false);
    store_.Erase(PairId(key.ns, key.name));
  }

  size_t size() const override { return store_.size(); }

  void ForEachMeta(const std::function<void(const Meta&)>& visit) const override {
    store_.ForEach([&](const T& object) { visit(object.meta); });
  }

  const Meta* FindMeta(const ObjectKey& key) const override {
    const T* const found = Find(key.ns, key.name);
    return found == nullptr ? nullptr : &found->meta;
  }

  std::optional<Object> Copy(const ObjectKey& key) const override {
    const T* const found = Find(key.ns, key.name);
    return found == nullptr ? std::nullopt : std::optional<Object>(*found);
  }

  const Selector* SelectorOf([[maybe_unused]] const ObjectKey& key) const override {
    if constexpr (kSelects) {
      if (const T* const found = Find(key.ns, key.name)) return &found->selector;
    }
    return nullptr;
  }

  std::optional<Named> NamedBy([[maybe_unused]] const ObjectKey& key) const override {
    if constexpr (kNames) {
      if (const T* const found = Find(key.ns, key.name)) return found->named();
    }
    return std::nullopt;
  }

  std::optional<int32_t> ScaleOf([[maybe_unused]] const ObjectKey& key) const override {
    if constexpr (requires { &T::replicas; }) {
      if (const T* const found = Find(key.ns, key.name)) return found->replicas;
    }
    return std::nullopt;
  }

  std::vector<Symbol> Namespaces() const override {
    std::vector<Symbol> namespaces;
    by_namespace_.ForEachList(
        [&](Span objects) { namespaces.push_back(objects.front()->meta.ns); });
    return namespaces;
  }

  Metas MetasIn(const Symbol& ns) const override { return MetasOf(In(ns)); }
  Metas MetasOwnedBy(const Meta& owner) const override { return MetasOf(OwnedBy(owner)); }
  Metas MetasNaming(const Symbol& ns, const Symbol& name) const override {
    return MetasOf(Naming(ns, name));
  }
  Metas MetasSelecting(const Meta& selected) const override { return MetasOf(Selecting(selected)); }
  Metas MetasMatching(const Symbol& ns, const Selector& selector) const override {
    return MetasOf(Matching(ns, selector));
  }

 private:
  static constexpr bool kSelects = requires { &T::selector; };
  static constexpr bool kNames = requires { &T::named; };

  struct NameId {
    uint64_t operator()(const T& object) const { return PairId(object.meta.ns, object.meta.name); }
  };

  static uint64_t OwnerId(const Meta& child) { return PairId(child.ns, child.owner.uid); }

  static Metas MetasOf(Span objects) {
    Metas metas;
    metas.reserve(objects.size());
    for (const T* object : objects) metas.push_back(&object->meta);
    return metas;
  }

  // Whether replacing one with the other leaves the indexes as they are. Most events do.
  static bool FiledAlike(const T& one, const T& other) {
    bool alike = one.meta.labels == other.meta.labels && one.meta.owner == other.meta.owner;
    if constexpr (kSelects) alike = alike && one.selector == other.selector;
    if constexpr (kNames) alike = alike && one.named() == other.named();
    return alike;
  }

  // Adds the object to the indexes, or takes it out of them.
  void File(const T& object, bool add) {
    const Meta& meta = object.meta;
    const auto file = [&](auto& index, auto... id) {
      add ? index.Add(id..., object) : index.Remove(id..., object);
    };
    if (T::kKind->namespaced) file(by_namespace_, meta.ns.id());
    if (meta.owner) file(by_owner_, OwnerId(meta));
    if constexpr (kNames) {
      const Named named = object.named();
      if (!named.name.empty() || !named.ns.empty())
        file(by_named_, LabelId(named.ns, {"", named.name}));
    }
    if constexpr (kSelects) {
      if (indexes_selectors) file(selectors_);
    }
    if (!indexes_labels) return;
    for (const Label& label : meta.labels) {
      if (WorthIndexing(label.first)) file(by_label_, LabelId(meta.ns, label));
    }
  }

  Store<T, NameId> store_;
  Index<T> by_namespace_, by_owner_, by_named_, by_label_;
  SelectorIndex<T> selectors_;
};

}  // namespace truestatus::model
