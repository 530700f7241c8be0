#include "node/runtime.h"

#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"

namespace truestatus::node {

template <typename Parsed>
Result<Parsed> Runtime::Ask(std::string_view method, std::string_view request,
                            std::optional<Parsed> (*parse)(std::string_view)) {
  const Result<std::string> reply = call_(socket_, method, request);
  RETURN_IF_ERROR(reply);
  std::optional<Parsed> parsed = parse(*reply);
  if (parsed) return *std::move(parsed);
  return Fail(RuntimeError(socket_, ErrorCode::kBadInput,
                           fmt::format("its reply to {} is malformed", method)));
}

Result<RuntimePods> Runtime::Poll() {
  if (name_.empty()) {
    const Result<std::string> name = Ask("Version", "", cri::ParseRuntimeName);
    RETURN_IF_ERROR(name);
    name_ = *name;
  }
  // Containers first, so that the sandbox of each is in the second list.
  auto containers = Ask("ListContainers", "", cri::ParseContainerList);
  RETURN_IF_ERROR(containers);
  auto sandboxes = Ask("ListPodSandbox", "", cri::ParseSandboxList);
  RETURN_IF_ERROR(sandboxes);

  RuntimePods pods;
  RETURN_IF_ERROR(AddSandboxes(*sandboxes, pods));
  RETURN_IF_ERROR(AddContainers(*containers, *sandboxes, pods));
  return pods;
}

Result<> Runtime::AddSandboxes(std::vector<cri::Sandbox>& listed, RuntimePods& pods) {
  std::ranges::sort(listed, std::greater(), &cri::Sandbox::created);
  Statuses<cri::Sandbox> kept;
  for (const cri::Sandbox& sandbox : listed) {
    RuntimePod& pod = pods[sandbox.pod_uid];
    pod.first_created = cri::StampOf(sandbox.created);
    if (pod.sandbox) continue;
    std::shared_ptr<const cri::Sandbox>& status = sandboxes_[sandbox.id];
    if (!status || status->ready != sandbox.ready) {
      // One that has stopped has given up its addresses, so the list says all there is.
      Result<cri::Sandbox> fresh =
          sandbox.ready
              ? Ask("PodSandboxStatus", cri::StatusRequest(sandbox.id), cri::ParseSandboxStatus)
              : sandbox;
      if (!fresh && fresh.error().code == ErrorCode::kNotFound) continue;
      RETURN_IF_ERROR(fresh);
      status = std::make_shared<const cri::Sandbox>(*std::move(fresh));
    }
    kept[sandbox.id] = pod.sandbox = status;
  }
  sandboxes_ = std::move(kept);
  return {};
}

Result<> Runtime::AddContainers(std::vector<cri::Container>& listed,
                                const std::vector<cri::Sandbox>& sandboxes, RuntimePods& pods) {
  std::unordered_map<std::string_view, RuntimePod*> pod_of_sandbox;
  for (const cri::Sandbox& sandbox : sandboxes) pod_of_sandbox[sandbox.id] = &pods[sandbox.pod_uid];

  std::ranges::sort(listed, std::greater(), &cri::Container::created);
  Statuses<cri::Container> kept;
  for (const cri::Container& container : listed) {
    RuntimePod* pod = pod_of_sandbox[container.sandbox_id];
    if (pod == nullptr || pod->containers[container.name].previous) continue;
    std::shared_ptr<const cri::Container>& status = containers_[container.id];
    if (!status || status->state != container.state) {
      Result<cri::Container> fresh =
          Ask("ContainerStatus", cri::StatusRequest(container.id), cri::ParseContainerStatus);
      if (!fresh && fresh.error().code == ErrorCode::kNotFound) continue;
      RETURN_IF_ERROR(fresh);
      fresh->id = fmt::format("{}://{}", name_, container.id);
      status = std::make_shared<const cri::Container>(*std::move(fresh));
    }
    Instances& instances = pod->containers[container.name];
    (instances.newest ? instances.previous : instances.newest) = kept[container.id] = status;
  }
  containers_ = std::move(kept);
  return {};
}

Result<std::string> ChooseRuntimeSocket(std::string_view flag,
                                        const std::function<bool(const std::string&)>& exists) {
  for (const std::string_view scheme : {"unix://", "unix:"}) {
    if (flag.starts_with(scheme)) flag.remove_prefix(scheme.size());
  }
  if (!flag.empty()) return std::string(flag);

  const std::vector<std::string> usual{"/run/containerd/containerd.sock", "/run/crio/crio.sock",
                                       "/run/k3s/containerd/containerd.sock",
                                       "/run/cri-dockerd.sock"};
  std::vector<std::string> found;
  std::ranges::copy_if(usual, std::back_inserter(found), exists);
  if (found.size() == 1) return found.front();
  return Fail({ErrorCode::kUsage, "cannot tell which container runtime to read",
               found.empty() ? "there is no socket at " + Join(usual, ", ")
                             : "there are several: " + Join(found, ", "),
               "give the kubelet's container runtime endpoint as --cri"});
}

}  // namespace truestatus::node
