#include "kinds/volume/storage_class.h"

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

void ReadStorageClass(const Value& object, StorageClass& storage_class) {
  storage_class.waits_for_consumer = object["volumeBindingMode"].Text() == "WaitForFirstConsumer";
}

}  // namespace

model::Descriptor DescribeStorageClass() {
  return Describe<StorageClass>({.read = ReadStorageClass,
                                 .captured = R"({"volumeBindingMode": 1})",
                                 .shape = Shape{.marks = {"volumeBindingMode"}}});
}

}  // namespace truestatus::kinds
