#pragma once

#include <string>
#include <string_view>

#include "base/json.h"
#include "decode/decoder.h"
#include "decode/yaml.h"
#include "explain/tree.h"
#include "verify/world.h"

namespace truestatus {
inline namespace fixtures {

// An object from the YAML of its fields. It is an hour old, and in "shop" if it has a namespace.
inline model::Object Stored(std::string_view type, std::string_view name,
                            const std::string& fields) {
  const model::Kind kind = model::KindsSpelled(type).at(0);
  Json object{{"metadata",
               {{"name", name},
                {"uid", "uid-" + std::string(name)},
                {"generation", 1},
                {"creationTimestamp", FormatTime(kLongAgo)}}}};
  if (kind->namespaced) object["metadata"]["namespace"] = "shop";
  object.merge_patch(ParseJson(decode::YamlToJson("{" + fields + "}").value().at(0)).value());
  return decode::Decoder().Object(DumpJson(object), kind).value();
}

// Those objects alone, with every kind listed in full.
template <typename... Objects>
model::Cluster Scene(Objects... objects) {
  model::Cluster cluster = ClusterOf(std::move(objects)...);
  cluster.server_version = "v1.34.3";
  return cluster;
}

inline verify::Report CheckOf(const model::Cluster& cluster, std::string_view type,
                              Time now = kNow) {
  return verify::JudgeAll(cluster, {.targets = {{model::KindSpelled(type).value()}}},
                          {now, verify::NowSource::kFlag});
}

// The labels, reasons and notes of the tree.
inline std::string ExplanationOf(const model::Cluster& cluster, const model::ObjectKey& key) {
  std::string text;
  const verify::Options options{kNow, verify::NowSource::kFlag};
  explain::Walk(explain::Explain({cluster, options, {}}, key).root,
                [&](const explain::TreeNode& branch) {
                  text += branch.label + ": " + (branch.reason ? branch.reason->str() : "") +
                          Join(branch.notes, "; ") + "\n";
                });
  return text;
}

}  // namespace fixtures
}  // namespace truestatus
