#pragma once

#include <string_view>
#include <vector>

#include "model/volume.h"
#include "verify/inquiry.h"

namespace truestatus::kinds {

namespace rule {
inline constexpr std::string_view kNodeVolumesWrong = "node-volumes-wrong";
}  // namespace rule

std::vector<const model::VolumeAttachment*> AttachmentsOf(const model::Symbol& volume,
                                                          const model::Cluster& cluster);

// The two ends of the edge from a Node to the PersistentVolumes of its attachments.
std::vector<model::ObjectKey> VolumesAttachedTo(const model::Cluster& cluster,
                                                const model::ObjectKey& node);
std::vector<model::ObjectKey> NodesAttaching(const model::Cluster& cluster,
                                             const model::ObjectKey& volume);

// Holds status.volumesAttached against the VolumeAttachments.
void CheckAttachedVolumes(const model::Node& node, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
