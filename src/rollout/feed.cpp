#include "rollout/feed.h"

#include "kinds/daemon_set/daemon_set.h"
#include "kube/read.h"
#include "verify/chain.h"

namespace truestatus::rollout {
namespace {

using model::Kind;

live::MirrorOptions WhatToWatch(const model::Object& workload) {
  const model::ObjectKey key = model::KeyOf(workload);
  live::MirrorOptions options{.kinds = verify::KindsNeeded({.targets = {{key.kind}}}),
                              .ns = key.ns.str(),
                              .only = {{key.kind, {.fields = "metadata.name=" + key.name.str()}}}};
  // Leases change all the time, and a node's Ready says as much a moment later.
  std::erase(options.kinds, model::Lease::kKind);
  options.kinds.insert(options.kinds.end(), {model::Event::kKind, model::ResourceQuota::kKind});
  model::Cluster alone;
  alone.Put(workload);
  for (const verify::Listing& listing : verify::ListingsBehind(alone, key)) {
    if (listing.selector) options.only[listing.kind] = {.labels = listing.selector->str()};
  }
  return options;
}

}  // namespace

Feed::Feed(const kube::Client& client, const model::Object& workload, OnVersion on_version)
    : key_(model::KeyOf(workload)),
      latest_(model::MetaOf(workload)),
      on_version_(std::move(on_version)),
      mirror_(client, WhatToWatch(workload)) {
  if (key_.kind != kinds::DaemonSet::kKind) return;
  // It may limit the nodes. A user with rights in one namespace can get it, but not watch it.
  const auto ns = kube::Get(client, {model::Namespace::kKind, {}, key_.ns});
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
  std::vector objects{key_};
  for (const verify::Listing& listing : verify::ListingsBehind(mirror_.cluster(), key_)) {
    if (listing.selector) objects.push_back({listing.kind, key_.ns, {}});
  }
  mirror_.Compare(std::move(objects));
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
