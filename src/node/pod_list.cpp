#include "node/pod_list.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/json.h"
#include "decode/decoder.h"
#include "decode/list_splitter.h"

namespace truestatus::node {
namespace {

constexpr size_t kLargestList = size_t{32} << 20U;
constexpr size_t kLargestPod = size_t{4} << 20U;  // More than etcd takes.
constexpr size_t kMostPods = 5000;

tl::unexpected<Error> BadList(std::string cause) {
  return Fail({ErrorCode::kBadInput, "cannot read the kubelet's list of pods", std::move(cause),
               "check that the address is a kubelet's"});
}

Result<std::shared_ptr<const ListedPod>> ReadListedPod(std::string_view text) {
  if (text.size() > kLargestPod) {
    return BadList(fmt::format("a pod is larger than {} MiB", kLargestPod >> 20U));
  }
  const std::optional<Json> json = ParseJson(text);
  if (!json || StringAt(*json, {"metadata", "uid"}).empty() || !At(*json, {"spec"}).is_object()) {
    return BadList("an item is not a pod with a UID and a spec");
  }
  Result<model::Pod> claimed = DecodePod(text);
  if (!claimed) return BadList(claimed.error().line());

  ListedPod pod{std::string(text), *std::move(claimed), ReadProbes(*json),
                StringAt(*json, {"status", "hostIP"})};
  for (const std::string_view list : {"initContainerStatuses", "containerStatuses"}) {
    for (const Json& status : ArrayAt(*json, {"status", list})) {
      const std::string id = StringAt(status, {"containerID"});
      if (At(status, {"state", "running"}).is_object()) pod.running_ids.push_back(id);
      if (BoolAt(status, {"started"})) pod.started_ids.push_back(id);
    }
  }
  return std::make_shared<const ListedPod>(std::move(pod));
}

}  // namespace

Result<PodList> ReadPodList(const ByteSource& source, const PodList& known) {
  std::unordered_map<std::string_view, std::shared_ptr<const ListedPod>> by_text;
  for (const auto& pod : known) by_text[pod->json] = pod;

  PodList pods;
  decode::ListSplitter splitter([&](std::string_view item) -> Result<> {
    if (pods.size() == kMostPods) return BadList(fmt::format("it has over {} pods", kMostPods));
    const auto found = by_text.find(item);
    const auto pod = found != by_text.end() ? found->second : ReadListedPod(item);
    RETURN_IF_ERROR(pod);
    pods.push_back(*pod);
    return {};
  });

  size_t size = 0;
  RETURN_IF_ERROR(source([&](std::string_view bytes) -> Result<> {
    size += bytes.size();
    if (size > kLargestList) return BadList(fmt::format("it is over {} MiB", kLargestList >> 20U));
    return splitter.Feed(bytes);
  }));
  RETURN_IF_ERROR(splitter.Finish());
  std::ranges::sort(pods, std::less(), [](const auto& pod) { return model::KeyOf(pod->claimed); });
  return pods;
}

Result<PodList> FetchPodList(const kube::Client& client, std::string path, Duration timeout,
                             const PodList& known) {
  const kube::Request request{.path = std::move(path),
                              .action = "read the kubelet's list of pods",
                              .timeout = timeout,
                              .retry = false};
  return ReadPodList([&](const kube::ByteSink& sink) { return client.Stream(request, sink); },
                     known);
}

std::string JoinPodList(const std::vector<std::string_view>& items) {
  std::string list = R"({"kind":"PodList","apiVersion":"v1","metadata":{},"items":[)";
  size_t size = list.size() + 3;
  for (const std::string_view item : items) size += item.size() + 1;
  list.reserve(size);
  for (const std::string_view item : items) list.append(item) += ',';
  if (!items.empty()) list.pop_back();
  list += "]}\n";
  return list;
}

Result<model::Pod> DecodePod(std::string_view json) {
  return decode::Decoder().Object(json, model::Pod::kKind).map([](model::Object&& object) {
    return std::move(*object.As<model::Pod>());
  });
}

bool IsStatic(const model::Pod& pod) {
  const std::string_view source = pod.meta.annotations[model::annotation::kConfigSource];
  return !source.empty() && source != "api";
}

bool HasApiPod(const PodList& pods) {
  return std::ranges::any_of(pods, [](const auto& pod) { return !IsStatic(pod->claimed); });
}

}  // namespace truestatus::node
