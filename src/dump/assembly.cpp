#include "dump/assembly.h"

#include <algorithm>

#include "base/footprint.h"

namespace truestatus::dump {
namespace {

// The kubelet notes the source on every pod in its /pods. In the API only a mirror has that note,
// unless someone copied it into a manifest.
bool IsKubeletCopy(const decode::FoundObject& found) {
  const auto* pod = std::get_if<model::Pod>(&found.object);
  if (pod == nullptr || pod->meta.annotations.empty()) return false;
  const model::Labels& notes = pod->meta.annotations;
  const std::optional<std::string_view> source = notes.Find(model::annotation::kConfigSource);
  if (!source || notes.Find(model::annotation::kConfigMirror)) return false;
  return pod->meta.resource_version == 0 || (source == "api" && !found.names_its_kind);
}

}  // namespace

bool Assembly::Add(decode::FoundObject found, bool second_copy) {
  // Both cost page faults, which only a large dump makes worth while.
  constexpr size_t kLargeFrom = 10'000;
  if (++added_ == kLargeFrom) {
    ReturnLargeBlocks();
    ReleaseStartupPages();
  }

  if (IsKubeletCopy(found)) {
    AddKubeletCopy(std::get<model::Pod>(std::move(found.object)));
    return false;
  }
  AllowForRedaction(model::KindOf(found.object), model::MetaOf(found.object));
  const model::ObjectKey key = model::KeyOf(found.object);
  const uint64_t version = model::MetaOf(found.object).resource_version;
  const model::Meta* const held = dump_.cluster.FindMeta(key);
  if (held != nullptr && version != 0) {
    if (version < held->resource_version) return true;
    if (version == held->resource_version && second_copy) return true;
  }
  if (const auto deleted = deleted_at_.find(key);
      deleted != deleted_at_.end() && version != 0 && version <= deleted->second) {
    return true;
  }
  const bool seen_leaving = found.presence == decode::Presence::kLeaving && held != nullptr &&
                            held->resource_version < version;
  if (found.presence == decode::Presence::kDeleted || seen_leaving) {
    dump_.cluster.Put(std::move(found.object));  // Its times still tell how late it is.
    dump_.cluster.Erase(key);
    deleted_at_[key] = version;
  } else {
    dump_.cluster.Put(std::move(found.object));
  }
  return true;
}

void Assembly::AddKubeletCopy(model::Pod pod) {
  const model::ObjectKey key = model::KeyOf(pod);
  if (pod.meta.annotations[model::annotation::kConfigSource] != "api") {
    dump_.cluster.static_pods[key] = pod;
  }
  kubelet_copies_[key] = std::move(pod);
}

void Assembly::AllowForRedaction(model::Kind kind, model::Meta& meta) {
  if (model::IsRedacted(meta.uid.view()) || model::IsRedacted(meta.owner.uid.view())) {
    redacted_uids_.emplace(kind, meta.ns.view());
  }
  // Nodes that are named by their address all end up with one name.
  if (!model::IsRedacted(meta.name.view())) return;
  const model::Meta* const namesake = dump_.cluster.FindMeta({kind, meta.ns, meta.name});
  if (namesake != nullptr && namesake->uid != meta.uid) {
    meta.name = model::Symbol(meta.name.str() + "-" + meta.uid.str());
  }
}

void Assembly::AddPage(model::Kind kind, const decode::FoundList& page, const std::string& file) {
  if (page.continues) {
    paged_lists_.try_emplace({kind, page.resource_version}, file);
  } else {
    paged_lists_[{kind, page.resource_version}].clear();
  }
}

void Assembly::NoteCaptureTime(std::optional<Time> time) {
  if (time) dump_.captured_at = std::min(*time, dump_.captured_at.value_or(*time));
}

void Assembly::SuggestCaptureTime(std::optional<Time> time, Seconds tolerance) {
  if (!time) return;
  Time& earliest = suggested_times_.try_emplace(tolerance, *time).first->second;
  earliest = std::min(earliest, *time);
}

void Assembly::NoteServerVersion(std::string version) {
  // The fuller spelling is the server's own word.
  std::string& known = dump_.cluster.server_version;
  if (version.size() > known.size()) known = std::move(version);
}

Dump Assembly::Finish() && {
  model::Cluster& cluster = dump_.cluster;
  for (auto& [key, pod] : kubelet_copies_) {
    const bool api_has_spoken =
        cluster.FindMeta(key) != nullptr || deleted_at_.contains(key) ||
        cluster.coverage.Of(key.kind, key.ns.view()) == model::Extent::kProven;
    if (!api_has_spoken) cluster.Put(std::move(pod));
  }
  for (const auto& [kind, ns] : redacted_uids_) {
    cluster.coverage.Failed(kind, ns, "redacted", "their UIDs do not tell who owns them");
  }
  for (const auto& [list, file] : paged_lists_) {
    if (file.empty()) continue;
    cluster.coverage.Note({std::string(model::Info(list.first).name), "", "partial",
                           file + " is one page of a list whose last page is missing"});
  }
  for (const auto& [tolerance, time] : suggested_times_) {
    const Time newest = cluster.newest_event().time();
    if (time >= newest - tolerance && time <= newest + tolerance) NoteCaptureTime(time);
  }
  return std::move(dump_);
}

}  // namespace truestatus::dump
