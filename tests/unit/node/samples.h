#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "base/json.h"
#include "node/pod_list.h"
#include "node/runtime.h"

namespace truestatus::node {

inline constexpr Time kStart{Seconds{1000}};  // 1970-01-01T00:16:40Z

// A pod that the kubelet calls ready, with `patch` merged into it.
inline Json SamplePod(std::string_view patch = "{}") {
  Json pod = Json::parse(R"({
    "metadata": {"name": "web", "namespace": "shop", "uid": "u1", "future": [1, 2.5]},
    "spec": {"nodeName": "n1", "containers": [{"name": "main", "image": "app:1"}]},
    "status": {"phase": "Running", "hostIP": "192.0.2.1", "podIP": "192.0.2.7",
      "startTime": "1970-01-01T00:16:40Z", "qosClass": "BestEffort",
      "conditions": [{"type": "Initialized", "status": "True"}, {"type": "Ready", "status": "True"},
        {"type": "ContainersReady", "status": "True"}, {"type": "PodScheduled", "status": "True"}],
      "containerStatuses": [{"name": "main", "ready": true, "started": true, "restartCount": 0,
        "containerID": "cri://0", "state": {"running": {"startedAt": "1970-01-01T00:16:40Z"}}}]}})");
  pod.merge_patch(Json::parse(patch));
  return pod;
}

inline PodList Listing(const Json& pod) {
  const std::string text = JoinPodList({DumpJson(pod)});
  return ReadPodList([&](const kube::ByteSink& sink) { return sink(text); }).value();
}

inline std::shared_ptr<const cri::Container> Instance(cri::State state, int32_t attempt = 0,
                                                      int32_t exit_code = 0) {
  const Time started = kStart + Seconds{100 * attempt};
  return std::make_shared<const cri::Container>(
      cri::Container{.id = "cri://" + std::to_string(attempt),
                     .attempt = attempt,
                     .state = state,
                     .created = started,
                     .started = started,
                     .finished = state == cri::State::kExited ? started + Seconds{50} : Time(),
                     .exit_code = exit_code});
}

inline RuntimePod InSandbox(Instances main, bool ready = true) {
  cri::Sandbox sandbox{.ready = ready, .created = kStart};
  if (ready) sandbox.ips = {"192.0.2.7"};
  RuntimePod pod{std::make_shared<const cri::Sandbox>(sandbox), kStart};
  if (main.newest) pod.containers["main"] = std::move(main);
  return pod;
}

}  // namespace truestatus::node
