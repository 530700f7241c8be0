#pragma once

#include <optional>
#include <string>
#include <vector>

#include "kube/client.h"
#include "live/reader.h"
#include "model/evidence.h"
#include "verify/scope.h"

// An API server that outlives a restore of etcd keeps the writes that were undone, and takes in no
// new one until etcd has counted past them. Its lists then agree with each other, and are false.
// These ask the server that the client talks to, and take a failure for no proof.
namespace truestatus::live {

std::optional<model::StaleCache> FindRestore(const kube::Client& client, model::Kind kind,
                                             const std::string& ns);

// For a reader that has taken its first look.
std::vector<model::StaleCache> FindRestore(const Reader& reader, const verify::Scope& scope);

// The proof, if etcd has an earlier version of the object than a list or a watch has brought.
std::optional<model::StaleCache> FindUndoneWrite(const kube::Client& client,
                                                 const model::ObjectKey& key, uint64_t brought);

}  // namespace truestatus::live
