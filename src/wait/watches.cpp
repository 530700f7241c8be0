#include "wait/watches.h"

#include <algorithm>
#include <map>

#include "kinds/daemon_set/daemon_set.h"
#include "kinds/deployment/deployment.h"
#include "kinds/service/service.h"
#include "kinds/stateful_set/stateful_set.h"
#include "kinds/volume/storage_class.h"
#include "live/reader.h"
#include "model/descriptor.h"
#include "model/volume.h"
#include "verify/chain.h"

namespace truestatus::wait {
namespace {

using Claim = model::PersistentVolumeClaim;

// As client-go's. A watch that has died in silence is found by a comparison.
constexpr Seconds kWatchLength{300};

bool OnlyExists(model::Kind kind) { return !model::DescriptorOf(kind).standing; }

}  // namespace

std::set<model::Kind> KindsBehind(model::Kind kind) {
  std::set<model::Kind> behind;
  if (OnlyExists(kind) || (!kind->namespaced && !kind->custom)) return behind;
  if (kind->custom) {
    for (const model::Edge& edge : model::DescriptorOf(kind).edges) {
      behind.insert(edge.to);
      behind.merge(KindsBehind(edge.to));
    }
    return behind;
  }
  for (const model::Kind one : verify::KindsNeeded({.targets = {{kind}}})) behind.insert(one);
  if (kind == kinds::Service::kKind) {
    behind.insert({kinds::Deployment::kKind, kinds::StatefulSet::kKind, kinds::DaemonSet::kKind});
  } else {
    behind.insert({Claim::kKind, kinds::StorageClass::kKind, model::Pod::kKind});
  }
  if (kind != model::Pod::kKind && kind != Claim::kKind) behind.insert(model::ResourceQuota::kKind);
  behind.insert(model::Event::kKind);
  for (const model::Kind needless : {kind, model::Lease::kKind, model::PersistentVolume::kKind}) {
    behind.erase(needless);
  }
  return behind;
}

std::vector<kube::Collection> WhatToWatch(const Request& request) {
  const bool reads_json = std::ranges::any_of(request.goals, &Goal::reads_json);
  std::map<std::pair<model::Kind, std::string>, kube::Collection> all;
  // Two that share a watch keep the selectors that they both have.
  const auto add = [&](const kube::Collection& wanted) {
    kube::Collection& shared = all.try_emplace({wanted.kind, wanted.ns}, wanted).first->second;
    if (shared.label_selector != wanted.label_selector) shared.label_selector.clear();
    if (shared.field_selector != wanted.field_selector) shared.field_selector.clear();
    shared.only_explains = shared.only_explains && wanted.only_explains;
    shared.keeps_json = shared.keeps_json || wanted.keeps_json;
    shared.watch_length = kWatchLength;
  };
  for (const model::ObjectKey& target : request.targets) {
    if (target.kind == kSecret) continue;
    kube::Collection own{.kind = target.kind, .ns = target.ns.str(), .keeps_json = reads_json};
    if (!target.name.empty()) {
      own.field_selector = kube::NameSelector(target.name.view());
    } else {
      own.field_selector = request.field_selector;
      if (request.selector) own.label_selector = request.selector->str();
    }
    add(own);
    if (!request.NeedsFacts()) continue;
    for (const model::Kind kind : KindsBehind(target.kind)) {
      kube::Collection facts = live::CollectionOf(kind, target.ns.str());
      facts.only_explains = facts.only_explains || kind == model::ResourceQuota::kKind;
      add(facts);
    }
  }
  std::vector<kube::Collection> collections;
  for (const auto& [where, one] : all) {
    // A cluster-scoped custom resource can have children anywhere, and that watch serves all.
    if (one.ns.empty() || !all.contains({one.kind, ""})) collections.push_back(one);
  }
  return collections;
}

std::optional<live::Focus> FocusOf(const Request& request) {
  if (!request.NeedsFacts()) return std::nullopt;
  verify::Scope scope{.selector = request.selector};
  for (const model::ObjectKey& target : request.targets) {
    if (target.kind != kSecret)
      scope.targets.push_back({target.kind, target.name.str(), target.ns.str()});
  }
  return live::Focus(std::move(scope), live::Focus::Reading::kWatches);
}

}  // namespace truestatus::wait
