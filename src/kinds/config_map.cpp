#include "kinds/config_map.h"

#include "kinds/describe.h"
#include "kinds/registry.h"

namespace truestatus::kinds {

void RegisterConfigMap() {
  Register(Describe<ConfigMap>({.read = [](const Value& /*object*/, ConfigMap& /*into*/) {},
                                .captured = "{}",
                                .shape = Shape{}}));
}

}  // namespace truestatus::kinds
