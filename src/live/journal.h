#pragma once

#include <string_view>

#include "base/time.h"
#include "model/object.h"

namespace truestatus::live {

// Told of every change that is made to the cluster under examination, in order.
class Journal {
 public:
  virtual ~Journal() = default;

  // `json` is the object as the server sent it.
  virtual void Put(const model::Object& object, std::string_view json) = 0;
  virtual void Erase(const model::ObjectKey& key) = 0;
  // What was told so far has been judged as of `now`.
  virtual void Looked(Time now) = 0;
};

}  // namespace truestatus::live
