#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "explain/standing.h"
#include "model/volume.h"
#include "verify/inquiry.h"

namespace truestatus::kinds {

namespace rule {
inline constexpr std::string_view kNodeVolumesWrong = "node-volumes-wrong";
}  // namespace rule

// The two ends of the edge from a Node to the PersistentVolumes of its attachments.
std::vector<model::ObjectKey> VolumesAttachedTo(const model::Cluster& cluster,
                                                const model::ObjectKey& node);
std::vector<model::ObjectKey> NodesAttaching(const model::Cluster& cluster,
                                             const model::ObjectKey& volume);

// The latest Event on why a claim has no volume; empty if there is none.
std::string WhyUnbound(const model::PersistentVolumeClaim& claim, const model::Cluster& cluster);

explain::Standing StandingOfClaim(explain::TreeBuilder& builder,
                                  const model::PersistentVolumeClaim& claim);
explain::Standing StandingOfVolume(explain::TreeBuilder& builder,
                                   const model::PersistentVolume& volume);
explain::Standing StandingOfAttachment(explain::TreeBuilder& builder,
                                       const model::VolumeAttachment& attachment);

// Holds status.volumesAttached against the VolumeAttachments.
void CheckAttachedVolumes(const model::Node& node, verify::Inquiry& inquiry);

}  // namespace truestatus::kinds
