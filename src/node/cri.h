#pragma once

#include <chrono>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "model/stamp.h"

// The messages of CRI v1, cut down to what a pod's status needs.
namespace truestatus::node::cri {

using Moment = std::chrono::sys_time<std::chrono::nanoseconds>;

inline model::Stamp StampOf(Moment moment) { return std::chrono::floor<Seconds>(moment); }

enum class State : uint8_t { kCreated, kRunning, kExited, kUnknown };

struct Sandbox {
  std::string id;
  std::string pod_uid;
  bool ready = true;
  Moment created;
  std::vector<std::string> ips;  // Only in a status.
};

struct Container {
  std::string id;
  std::string sandbox_id;  // Only in a list, as is the name.
  std::string name;
  int32_t attempt = 0;  // Only in a status. The kubelet puts its restart count here.
  State state = State::kCreated;
  Moment created;
  // The rest is only in a status too.
  model::Stamp started;
  model::Stamp finished;
  int32_t exit_code = 0;
  std::string image;
  std::string image_ref;
  std::string reason;
  std::string message;
};

// For PodSandboxStatus and ContainerStatus.
std::string StatusRequest(const std::string& id);

// Each is empty if the message is malformed.
std::optional<std::string> ParseRuntimeName(std::string_view version_response);
std::optional<std::vector<Sandbox>> ParseSandboxList(std::string_view response);
std::optional<Sandbox> ParseSandboxStatus(std::string_view response);
std::optional<std::vector<Container>> ParseContainerList(std::string_view response);
std::optional<Container> ParseContainerStatus(std::string_view response);

}  // namespace truestatus::node::cri
