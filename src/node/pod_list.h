#pragma once

#include <functional>
#include <memory>
#include <string>
#include <string_view>
#include <vector>

#include "base/error.h"
#include "kube/client.h"
#include "model/pod.h"
#include "node/probe_spec.h"

namespace truestatus::node {

// One pod as the kubelet lists it.
struct ListedPod {
  std::string json;
  model::Pod claimed;
  std::vector<ProbeSpec> probes;
  std::string host_ip;
  // The containers that it says run, and that it says have passed their startup probe, by id.
  std::vector<std::string> running_ids;
  std::vector<std::string> started_ids;
};

using PodList = std::vector<std::shared_ptr<const ListedPod>>;  // By namespace and name.

// Hands a body to its sink, piece by piece.
using ByteSource = std::function<Result<>(const kube::ByteSink& sink)>;

// Reads a v1 PodList, or refuses all of it. A pod whose text is also in `known` is shared with that
// list, so a quiet node costs no parsing.
Result<PodList> ReadPodList(const ByteSource& source, const PodList& known = {});

// The same, from a kubelet or through the API server's proxy, with no second try.
Result<PodList> FetchPodList(const kube::Client& client, std::string path, Duration timeout,
                             const PodList& known = {});

// Wraps the JSON of pods in a v1 PodList.
std::string JoinPodList(const std::vector<std::string_view>& items);

Result<model::Pod> DecodePod(std::string_view json);
bool IsStatic(const model::Pod& pod);
// A kubelet has only its static pods until it has heard from the API server.
bool HasApiPod(const PodList& pods);

}  // namespace truestatus::node
