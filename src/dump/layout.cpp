#include "dump/layout.h"

#include <algorithm>
#include <array>
#include <vector>

#include "base/text.h"
#include "model/node.h"

namespace truestatus::dump {
namespace {

constexpr std::array<std::string_view, 5> kDataSuffixes{".json", ".yaml", ".yml", ".jsonl",
                                                        ".ndjson"};

// A path, read from its end.
class Place {
 public:
  explicit Place(std::string_view path) : parts_(Split(path, '/')) {}

  // 0 is the file, 1 its folder, and so on.
  std::string_view up(size_t levels) const {
    return levels < parts_.size() ? parts_[parts_.size() - 1 - levels] : "";
  }
  std::string_view stem() const { return up(0).substr(0, up(0).rfind('.')); }
  bool under(std::string_view folder) const {
    return std::find(parts_.begin(), parts_.end() - 1, folder) != parts_.end() - 1;
  }

 private:
  std::vector<std::string_view> parts_;
};

// "pods", "replication-controllers" or "deployments.apps".
std::optional<model::Kind> KindInPlural(std::string_view word) {
  std::string spelling(word);
  std::erase(spelling, '-');
  const std::optional<model::Kind> kind = model::KindSpelled(spelling);
  return kind && spelling.starts_with((*kind)->plural) ? kind : std::nullopt;
}

Slot ListSlot(Purpose purpose, std::optional<model::Kind> kind, std::string_view ns) {
  if (!kind) return {};
  return {purpose, kind, std::string((*kind)->namespaced ? ns : "")};
}

bool IsNoise(const Place& place) {
  const std::string_view name = place.up(0);
  const bool in_bundle = place.under("namespaces") || place.under("cluster-resources");
  return name == "logs.txt" ||
         (in_bundle && name.find(".log") != std::string_view::npos && !HasDataSuffix(name)) ||
         name.starts_with("._") || place.under("audit_logs") || place.under("host_service_logs");
}

Slot TroubleshootSlot(const Place& place) {
  if (place.up(2) == "cluster-resources") {
    return ListSlot(Purpose::kBundleList, KindInPlural(place.up(1)), place.stem());
  }
  constexpr std::string_view kErrors = "-errors";
  std::string_view stem = place.stem();
  if (stem == "nodes") return ListSlot(Purpose::kBundleList, model::Node::kKind, "");
  if (!stem.ends_with(kErrors)) return {};
  stem.remove_suffix(kErrors.size());
  return ListSlot(Purpose::kFailedList, KindInPlural(stem), "");
}

std::optional<model::Kind> KindInGroup(std::string_view group, std::string_view plural) {
  const std::optional<model::Kind> kind = KindInPlural(plural);
  if (!kind) return std::nullopt;
  const std::string api_version = group == "core" ? "v1" : std::string(group) + "/v1";
  return model::KindOf((*kind)->name, api_version);
}

// The file is named after the command, with "_" for each space.
Slot SosSlot(const Place& place) {
  if (place.up(1) == "date")
    return {place.up(0).starts_with("date") ? Purpose::kDate : Purpose::kSkipped};
  const std::vector<std::string_view> words = Split(place.up(0), '_');
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word) > 0; };
  const bool kubectl = has("oc") || place.up(0).find("kubectl") != std::string_view::npos;
  if (kubectl && has("version")) return {Purpose::kKubectlVersion};
  if (!has("get") || !(has("json") || has("yaml"))) {
    return {has("--raw") ? Purpose::kUnknown : Purpose::kSkipped};
  }
  std::string_view ns;
  for (size_t at = 0; at + 1 < words.size(); ++at) {
    if (words[at] == "--namespace" || words[at] == "-n") ns = words[at + 1];
  }
  const bool everywhere = has("--all-namespaces") || has("-A");
  std::optional<model::Kind> kind;
  for (auto word = std::ranges::find(words, "get") + 1; word != words.end() && !kind; ++word) {
    if (word[-1] == "--namespace" || word[-1] == "-n") continue;
    const bool names_one = word + 1 != words.end() && !word[1].starts_with('-');
    if (!names_one) kind = KindInPlural(*word);
  }
  const bool scoped = everywhere || !ns.empty() || kind == model::Node::kKind;
  const bool filtered = has("-l") || has("--selector") || has("--field-selector");
  return scoped && !filtered ? ListSlot(Purpose::kBundleList, kind, ns) : Slot{.kind = kind};
}

}  // namespace

Slot SlotOf(std::string_view path) {
  const Place place(path);
  if (IsNoise(place)) return {Purpose::kSkipped};
  if (place.under("sos_commands")) return SosSlot(place);
  if (place.up(0) == "timestamp") return {Purpose::kGatherTime};
  if (!HasDataSuffix(path)) return {.kind = KindInPlural(place.stem())};
  if (place.up(1) == "cluster-resources" || place.up(2) == "cluster-resources") {
    return TroubleshootSlot(place);
  }
  if (place.up(4) == "namespaces" && place.up(2) == "pods") return {Purpose::kSecondCopy};
  if (place.up(3) == "namespaces" || place.up(2) == "cluster-scoped-resources") {
    const std::optional<model::Kind> kind = KindInGroup(place.up(1), place.stem());
    if (kind) return ListSlot(Purpose::kBundleList, kind, place.up(2));
  }
  return ListSlot(Purpose::kNamedList, KindInPlural(place.stem()), place.up(1));
}

std::string_view BundleOf(std::string_view path) {
  for (const char* folder :
       {"/cluster-resources/", "/cluster-scoped-resources/", "/sos_commands/", "/namespaces/"}) {
    const size_t end = path.rfind(folder);
    if (end == std::string_view::npos) continue;
    // must-gather runs several images at once, each into a folder of its own.
    const size_t image = path.substr(0, end).rfind('/');
    const bool in_image = image < end && path.find("sha256", image) < end;
    return path.substr(0, (in_image ? image : end) + 1);
  }
  return {};
}

std::string_view WithoutCompressionSuffix(std::string_view path) {
  for (const std::string_view suffix : {".gz", ".xz", ".zst", ".bz2"}) {
    if (path.ends_with(suffix)) return path.substr(0, path.size() - suffix.size());
  }
  return path;
}

bool HasDataSuffix(std::string_view path) {
  const std::string suffix = Lowercase(path.substr(std::min(path.rfind('.'), path.size())));
  return std::ranges::find(kDataSuffixes, suffix) != kDataSuffixes.end();
}

}  // namespace truestatus::dump
