#pragma once

#include <string_view>

#include "base/quantity.h"
#include "model/meta.h"

namespace truestatus::model {

struct PersistentVolumeClaim {
  static constexpr KindInfo kInfo{.name = "PersistentVolumeClaim",
                                  .api_version = "v1",
                                  .plural = "persistentvolumeclaims",
                                  .short_name = "pvc",
                                  .optional = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  Symbol phase;
  Symbol volume;
  Symbol storage_class;
  Quantity storage = 0;            // The larger of what it asks for and what it was allotted.
  bool keeps_annotations = false;  // Nothing suggests that they were taken out of a dump.

  Named named() const { return {{}, volume.view()}; }
};

struct PersistentVolume {
  static constexpr KindInfo kInfo{.name = "PersistentVolume",
                                  .api_version = "v1",
                                  .plural = "persistentvolumes",
                                  .short_name = "pv",
                                  .namespaced = false,
                                  .optional = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  Symbol phase;
  Symbol claim_ns;
  Reference claim;
  Symbol unique_name;  // As a Node lists it; empty unless it is a CSI volume.

  Named named() const { return {claim_ns, claim.name.view()}; }
};

struct VolumeAttachment {
  static constexpr KindInfo kInfo{.name = "VolumeAttachment",
                                  .api_version = "storage.k8s.io/v1",
                                  .plural = "volumeattachments",
                                  .namespaced = false,
                                  .optional = true};
  static constexpr Kind kKind{kInfo};

  Meta meta;
  Symbol node;
  Symbol volume;  // Empty for a pod's inline volume.
  Truth attached = Truth::kAbsent;
  Symbol error;  // Of the last attempt to attach or detach.

  Named named() const { return {{}, node.view()}; }
};

inline constexpr std::string_view kCsiVolumePrefix = "kubernetes.io/csi/";

}  // namespace truestatus::model
