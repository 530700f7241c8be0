#include "model/object.h"

namespace truestatus::model {

const Meta& MetaOf(const Object& object) {
  return std::visit([](const auto& typed) -> const Meta& { return typed.meta; }, object);
}

Meta& MetaOf(Object& object) {
  return std::visit([](auto& typed) -> Meta& { return typed.meta; }, object);
}

ObjectKey KeyOf(const Object& object) {
  const Meta& meta = MetaOf(object);
  return {KindOf(object), meta.ns, meta.name};
}

}  // namespace truestatus::model
