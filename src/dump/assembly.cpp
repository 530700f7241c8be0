#include "dump/assembly.h"

#include <algorithm>

#include "base/platform.h"
#include "dump/lines.h"
#include "dump/phantoms.h"
#include "kinds/controller_revision.h"
#include "kinds/service/service.h"
#include "model/descriptor.h"

namespace truestatus::dump {
namespace {

// The kubelet notes the source on every pod in its /pods. In the API only a mirror has that note,
// unless someone copied it into a manifest.
bool IsKubeletCopy(const decode::FoundObject& found) {
  const auto* pod = found.object.As<model::Pod>();
  if (pod == nullptr || pod->meta.annotations.empty()) return false;
  const model::Labels& notes = pod->meta.annotations;
  const std::optional<std::string_view> source = notes.Find(model::annotation::kConfigSource);
  if (!source || notes.Find(model::annotation::kConfigMirror)) return false;
  return pod->meta.resource_version == 0 || (source == "api" && !found.names_its_kind);
}

// Nothing, or what people put in place of a UID: "REDACTED", "<uid>", "***HIDDEN***".
bool IsPlaceholder(std::string_view uid) {
  return uid.empty() || uid.front() == '<' || uid.front() == '[' || model::IsRedacted(uid) ||
         StartsWithAny(uid, {"REDACTED", "redacted", "xxx", "XXX"});
}

}  // namespace

bool Assembly::Add(decode::FoundObject found, bool second_copy) {
  // It costs page faults, which only a large dump makes worth while.
  constexpr size_t kLargeFrom = 10'000;
  if (++added_ == kLargeFrom) ReturnLargeBlocks();

  if (IsKubeletCopy(found)) {
    AddKubeletCopy(std::move(*found.object.As<model::Pod>()));
    return false;
  }
  AllowForRedaction(model::KindOf(found.object), model::MetaOf(found.object));
  const model::ObjectKey key = model::KeyOf(found.object);
  const uint64_t version = model::MetaOf(found.object).resource_version;
  const model::Meta* const held = dump_.cluster.FindMeta(key);
  // A manifest does not stand for the object that was made from it.
  if (held != nullptr && version == 0 && !model::MetaOf(found.object).created && held->created)
    return true;
  origins_.Add(found, held);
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
  dump_.cluster.Put(std::move(found.object));  // Even if it is gone, its times tell how late it is.
  if (found.presence == decode::Presence::kDeleted || seen_leaving) {
    dump_.cluster.Erase(key);
    deleted_at_[key] = version;
  }
  return true;
}

void Assembly::AddCustom(decode::FoundObject found) {
  model::Meta& meta = model::MetaOf(found.object);
  const model::ObjectKey key = model::KeyOf(found.object);
  const model::Meta* const held = dump_.cluster.FindMeta(key);
  if (held != nullptr &&
      (meta.resource_version < held->resource_version || (held->created && !meta.created)))
    return;
  if (found.presence == decode::Presence::kDeleted) return dump_.cluster.Erase(key);
  if (IsPlaceholder(meta.uid.view())) meta.uid = {};
  if (!key.ns.empty() || !key.kind->namespaced)
    dump_.cluster.coverage.Listed(key.kind, key.ns.view(), model::Extent::kAssumed);
  dump_.cluster.Put(std::move(found.object));
}

void Assembly::AddKubeletCopy(model::Pod pod) {
  const model::ObjectKey key = model::KeyOf(pod);
  if (pod.meta.annotations[model::annotation::kConfigSource] != "api") {
    dump_.cluster.static_pods[key] = pod;
  }
  kubelet_copies_[key] = std::move(pod);
}

void Assembly::ForgetUnknownUids(model::Kind kind, model::Meta& meta) {
  const auto unknown = [&](const model::Symbol& uid) {
    return uid == shared_uid_ || IsPlaceholder(uid.view());
  };
  const bool orphan = meta.owner && unknown(meta.owner.uid);
  if (orphan) meta.owner.uid = model::Symbol("***");  // No owner has this one.
  if (unknown(meta.uid)) meta.uid = {};
  const bool needs_uid = kind == model::Pod::kKind || model::OwnsOthers(kind) ||
                         (kind == kinds::Service::kKind && meta.created);
  const bool needs_owner = kind->judged || kind == kinds::ControllerRevision::kKind;
  if ((needs_uid && meta.uid.empty()) || (orphan && needs_owner)) {
    without_uids_.emplace(meta.ns.view());
  }
}

void Assembly::AllowForRedaction(model::Kind kind, model::Meta& meta) {
  // Any other placeholder shows when it stands on two objects.
  const model::Meta* const last =
      meta.uid == last_uid_ ? dump_.cluster.FindMeta(last_key_) : nullptr;
  if (last != nullptr && !meta.uid.empty() && last->name != meta.name) {
    shared_uid_ = meta.uid;
    model::Object earlier = *dump_.cluster.Copy(last_key_);
    ForgetUnknownUids(last_key_.kind, model::MetaOf(earlier));
    dump_.cluster.Put(std::move(earlier));
  }
  if (meta.owner && meta.uid == meta.owner.uid) shared_uid_ = meta.uid;
  ForgetUnknownUids(kind, meta);
  last_uid_ = meta.uid;
  last_key_ = {kind, meta.ns, meta.name};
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

Result<Dump> Assembly::Finish() && {
  RETURN_IF_ERROR(origins_.Check());
  model::Cluster& cluster = dump_.cluster;
  std::erase_if(kubelet_copies_,
                [&](const auto& copy) { return deleted_at_.contains(copy.first); });
  SetAsidePhantoms(kubelet_copies_, cluster);
  for (auto& [key, pod] : kubelet_copies_) {
    const bool api_has_spoken =
        cluster.FindMeta(key) != nullptr ||
        cluster.coverage.Of(key.kind, key.ns.view()) == model::Extent::kProven;
    if (!api_has_spoken) cluster.Put(std::move(pod));
  }
  for (const std::string& ns : without_uids_) {
    std::set<model::Kind> owned{kinds::EndpointSlice::kKind};
    for (const model::Descriptor& owner : model::Registry()) {
      for (const model::Edge& edge : owner.edges) {
        if (edge.relation == model::Relation::kOwns) owned.insert(edge.to);
      }
    }
    for (const model::Kind kind : owned) {
      if (cluster.coverage.Of(kind, ns) == model::Extent::kAbsent) continue;
      cluster.coverage.Failed(kind, ns, "redacted", "no UIDs tell who owns them");
    }
  }
  for (const auto& [list, file] : paged_lists_) {
    if (file.empty()) continue;
    cluster.coverage.Note({std::string(list.first->name), "", "partial",
                           file + " is one page of a list whose last page is missing"});
  }
  for (const auto& [tolerance, time] : suggested_times_) {
    const Time newest = cluster.newest_event().time();
    if (time >= newest - tolerance && time <= newest + tolerance) NoteCaptureTime(time);
  }
  return std::move(dump_);
}

}  // namespace truestatus::dump
