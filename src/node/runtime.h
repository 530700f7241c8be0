#pragma once

#include <functional>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <unordered_map>
#include <vector>

#include "base/error.h"
#include "node/cri.h"

namespace truestatus::node {

// The two newest containers of one name. Their ids are as the API has them: "containerd://1f2e".
// A status is shared for as long as it holds, so equal pointers mean that nothing has changed.
struct Instances {
  std::shared_ptr<const cri::Container> newest;
  std::shared_ptr<const cri::Container> previous;

  bool operator==(const Instances&) const = default;
};

struct RuntimePod {
  std::shared_ptr<const cri::Sandbox> sandbox;  // The newest; null if the runtime has none.
  model::Stamp first_created;
  std::map<std::string, Instances, std::less<>> containers;  // By name.

  // Null if it has no container of that name.
  const cri::Container* Newest(std::string_view name) const {
    const auto found = containers.find(name);
    return found != containers.end() ? found->second.newest.get() : nullptr;
  }
  bool live() const { return sandbox && sandbox->ready; }
  bool operator==(const RuntimePod&) const = default;
};

using RuntimePods = std::unordered_map<std::string, RuntimePod>;  // By UID.

// One call of the CRI's RuntimeService on a Unix socket. The request and the result are protobuf
// messages. A container or sandbox that has gone is kNotFound.
Result<std::string> CallRuntime(const std::string& socket, std::string_view method,
                                std::string_view request);

Error RuntimeError(const std::string& socket, ErrorCode code, std::string cause);

// Reads a container runtime. It only ever calls Version, the two lists and the two statuses.
class Runtime {
 public:
  using Call = std::function<decltype(CallRuntime)>;

  explicit Runtime(std::string socket, Call call = CallRuntime)
      : socket_(std::move(socket)), call_(std::move(call)) {}

  // Two lists, and a status for each sandbox or container whose state is new.
  Result<RuntimePods> Poll();

  const std::string& socket() const { return socket_; }

 private:
  template <typename Item>
  using Statuses = std::unordered_map<std::string, std::shared_ptr<const Item>>;  // By id.

  template <typename Parsed>
  Result<Parsed> Ask(std::string_view method, std::string_view request,
                     std::optional<Parsed> (*parse)(std::string_view));
  Result<> AddSandboxes(std::vector<cri::Sandbox>& listed, RuntimePods& pods);
  Result<> AddContainers(std::vector<cri::Container>& listed,
                         const std::vector<cri::Sandbox>& sandboxes, RuntimePods& pods);

  std::string socket_;
  Call call_;
  std::string name_;  // "containerd"; empty until it has been asked.
  Statuses<cri::Sandbox> sandboxes_;
  Statuses<cri::Container> containers_;
};

// The path in --cri, or without one, the only usual socket that `exists`.
Result<std::string> ChooseRuntimeSocket(std::string_view flag,
                                        const std::function<bool(const std::string&)>& exists);

}  // namespace truestatus::node
