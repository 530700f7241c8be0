#pragma once

#include <memory>
#include <utility>

#include "model/meta.h"

namespace truestatus::model {

// An object of any kind, by value.
class Object {
 public:
  Object() = default;  // Only to be assigned to.
  template <typename T>
  requires requires { T::kKind; }
  Object(T object)  // NOLINT(google-explicit-constructor)
      : kind_(KeyKind(object)), box_(std::make_unique<Box<T>>(std::move(object))) {}
  Object(const Object& other)
      : kind_(other.kind_), box_(other.box_ ? other.box_->Clone() : nullptr) {}
  Object(Object&&) noexcept = default;
  Object& operator=(Object other) noexcept {
    kind_ = other.kind_;
    box_ = std::move(other.box_);
    return *this;
  }
  ~Object() = default;

  // Null if it is of another kind.
  template <typename T>
  T* As() {
    return Is<T>() ? &static_cast<Box<T>&>(*box_).object : nullptr;
  }
  template <typename T>
  const T* As() const {
    return Is<T>() ? &static_cast<const Box<T>&>(*box_).object : nullptr;
  }

  friend Kind KindOf(const Object& object);
  friend const Meta& MetaOf(const Object& object);
  friend Meta& MetaOf(Object& object);

 private:
  template <typename T>
  static Kind KeyKind(const T& object) {
    if constexpr (T::kKind->custom) return object.kind;
    return T::kKind;
  }
  template <typename T>
  bool Is() const {
    return T::kKind->custom ? kind_->custom : kind_ == T::kKind;
  }

  struct AnyBox {
    virtual ~AnyBox() = default;
    virtual Meta& meta() = 0;
    virtual std::unique_ptr<AnyBox> Clone() const = 0;
  };

  template <typename T>
  struct Box final : AnyBox {
    explicit Box(T given) : object(std::move(given)) {}
    Meta& meta() override { return object.meta; }
    std::unique_ptr<AnyBox> Clone() const override { return std::make_unique<Box>(object); }

    T object;
  };

  Kind kind_;
  std::unique_ptr<AnyBox> box_;
};

inline Kind KindOf(const Object& object) { return object.kind_; }
inline const Meta& MetaOf(const Object& object) { return object.box_->meta(); }
inline Meta& MetaOf(Object& object) { return object.box_->meta(); }
inline ObjectKey KeyOf(const Object& object) {
  return {KindOf(object), MetaOf(object).ns, MetaOf(object).name};
}

}  // namespace truestatus::model
