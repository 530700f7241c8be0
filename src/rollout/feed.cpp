#include "rollout/feed.h"

#include "kube/read.h"

namespace truestatus::rollout {
namespace {

using model::Kind;

std::string SelectorOf(const model::Object& object) {
  return std::visit(
      []<typename T>(const T& workload) -> std::string {
        if constexpr (std::is_base_of_v<model::Workload, T>) return workload.selector.str();
        return "";
      },
      object);
}

Kind RevisionsOf(Kind workload) {
  return workload == Kind::kDeployment ? Kind::kReplicaSet : Kind::kControllerRevision;
}

live::MirrorOptions WhatToWatch(const model::Object& workload) {
  const model::ObjectKey key = model::KeyOf(workload);
  const Kind revisions = RevisionsOf(key.kind);
  const live::Selectors children{.labels = SelectorOf(workload)};
  return {
      .kinds = {key.kind, revisions, Kind::kPod, Kind::kNode, Kind::kEvent, Kind::kResourceQuota},
      .ns = key.ns.str(),
      .only = {{key.kind, {.fields = "metadata.name=" + key.name.str()}},
               {revisions, children},
               {Kind::kPod, children}}};
}

}  // namespace

Feed::Feed(const kube::Client& client, const model::Object& workload, OnVersion on_version)
    : key_(model::KeyOf(workload)),
      latest_(model::MetaOf(workload)),
      on_version_(std::move(on_version)),
      mirror_(client, WhatToWatch(workload)) {
  if (key_.kind != Kind::kDaemonSet) return;
  // It may limit the nodes. A user with rights in one namespace can get it, but not watch it.
  const auto ns = kube::Get(client, {Kind::kNamespace, {}, key_.ns});
  if (ns && *ns) mirror_.Put(**ns);
}

void Feed::Wait(Duration timeout) {
  mirror_.Wait(timeout, this);
  if (!mirror_.listed()) return;
  // A stale cache can lack the workload, or hold an old copy. Only a GET is then believed. That
  // also keeps a user going who may get the workload, but not list or watch it.
  if (!HoldsLatest() ||
      mirror_.cluster().coverage.Of(key_.kind, key_.ns.view()) == model::Extent::kAbsent) {
    Poll();
  }
  if (const std::optional<model::Object> held = mirror_.cluster().Copy(key_)) See(*held);
}

bool Feed::usable() const { return mirror_.listed() && HoldsLatest() && !Blindness(); }

std::optional<Error> Feed::Blindness() const {
  std::optional<Error> blindness = mirror_.Blindness();
  // A user who may watch nothing at all still has the polls.
  if (blindness && blindness->code == ErrorCode::kForbidden) return std::nullopt;
  return blindness;
}

bool Feed::HoldsLatest() const {
  const model::Meta* held = mirror_.cluster().FindMeta(key_);
  return held != nullptr && held->resource_version >= latest_.resource_version;
}

void Feed::Compare() {
  mirror_.Compare({key_, {RevisionsOf(key_.kind), key_.ns, {}}, {Kind::kPod, key_.ns, {}}});
}

void Feed::Before(const model::ObjectKey& key, const model::Object* next) {
  if (key == key_ && next != nullptr) See(*next);
}

void Feed::See(const model::Object& workload) {
  const model::Meta& meta = model::MetaOf(workload);
  if (deleted_ || meta.resource_version <= latest_.resource_version) return;
  deleted_ = meta.uid != latest_.uid;
  latest_ = meta;
  if (!deleted_) on_version_(workload);
}

void Feed::Poll() {
  if (const auto read = poll_.Take(); read && *read) {
    const std::optional<model::Object>& workload = **read;
    if (workload) {
      mirror_.Put(*workload);
    } else {
      deleted_ = true;
    }
  }
  if (poll_.out() || !poll_pace_.Due(std::chrono::steady_clock::now())) return;
  poll_.Start([client = mirror_.client(), key = key_](const std::stop_token& stop) {
    return kube::Get(client.Cancellable(stop), key);
  });
}

}  // namespace truestatus::rollout
