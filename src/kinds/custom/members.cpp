#include "kinds/custom/members.h"

#include <algorithm>
#include <functional>
#include <map>

#include "kinds/deployment/deployment.h"
#include "kinds/job/job.h"
#include "kinds/replica_set.h"
#include "kinds/stateful_set/stateful_set.h"
#include "model/volume.h"
#include "status/counting.h"

namespace truestatus::kinds {
namespace {

using MemberKey = model::ObjectKey;
using FieldReader = std::function<std::string(const MemberKey&, const model::Cluster&)>;
using FieldReaders = std::map<std::pair<const model::KindInfo*, std::string_view>, FieldReader>;

template <typename T>
void AddMemberField(FieldReaders& readers, std::string_view path, auto read) {
  readers[{&T::kInfo, path}] = [read](const MemberKey& key, const model::Cluster& cluster) {
    const auto& value = std::invoke(read, *cluster.Find<T>(key.ns, key.name));
    if constexpr (requires { value.view(); }) {
      return value.str();
    } else if constexpr (requires { std::to_string(value); }) {
      return std::to_string(value);
    } else {
      return std::string(value);
    }
  };
}

template <typename T>
void AddReplicaFields(FieldReaders& readers) {
  AddMemberField<T>(readers, "spec.replicas", &T::replicas);
  AddMemberField<T>(readers, "status.replicas", [](const T& set) { return set.status.replicas; });
  AddMemberField<T>(readers, "status.readyReplicas", [](const T& set) { return set.status.ready; });
  AddMemberField<T>(readers, "status.availableReplicas", [](const T& set) {
    return std::optional<int32_t>(set.status.available).value_or(set.status.ready);
  });
  if constexpr (requires(T set) { set.status.updated; }) {
    AddMemberField<T>(readers, "status.updatedReplicas",
                      [](const T& set) { return set.status.updated; });
  }
}

const FieldReaders& PlainMemberFields() {
  static const FieldReaders kReaders = [] {
    FieldReaders all;
    AddMemberField<model::Pod>(all, "status.phase",
                               [](const model::Pod& pod) { return model::Name(pod.phase); });
    AddMemberField<model::Pod>(all, "spec.nodeName", &model::Pod::node);
    AddReplicaFields<ReplicaSet>(all);
    AddReplicaFields<ReplicationController>(all);
    AddReplicaFields<Deployment>(all);
    AddReplicaFields<StatefulSet>(all);
    AddMemberField<StatefulSet>(all, "status.currentRevision",
                                [](const StatefulSet& set) { return set.status.current_revision; });
    AddMemberField<StatefulSet>(all, "status.updateRevision",
                                [](const StatefulSet& set) { return set.status.update_revision; });
    AddMemberField<Job>(all, "status.active", [](const Job& job) { return job.status.active; });
    AddMemberField<Job>(all, "status.succeeded", &Job::succeeded);
    AddMemberField<Job>(all, "status.failed", &Job::failed);
    AddMemberField<model::PersistentVolumeClaim>(all, "status.phase",
                                                 &model::PersistentVolumeClaim::phase);
    return all;
  }();
  return kReaders;
}

// The "app" of "metadata.labels[app]"; empty if the field has not that form.
std::string_view KeyBetween(std::string_view field, std::string_view before,
                            std::string_view after) {
  if (!field.starts_with(before) || !field.ends_with(after)) return "";
  return field.substr(before.size(), field.size() - before.size() - after.size());
}
std::string_view LabelIn(std::string_view field) {
  return KeyBetween(field, "metadata.labels[", "]");
}
std::string_view ConditionIn(std::string_view field) {
  return KeyBetween(field, "status.conditions[", "].status");
}

std::string Spelled(bool holds) { return holds ? "true" : "false"; }

std::optional<std::string> PodField(const model::Pod& pod, std::string_view field,
                                    Seconds min_ready, const status::Facts& facts) {
  if (field == "active") return Spelled(pod.active());
  const std::string_view type = ConditionIn(field);
  if (field != "ready" && field != "available" && type.empty()) return std::nullopt;
  status::Share share{&pod};
  status::CountReadiness(share, min_ready, facts);
  if (type.empty())
    return Spelled(share.in(field == "ready" ? status::kReady : status::kAvailable));
  const model::Truth truth = type == "Ready" ? pod.ready.status
                             : type == "ContainersReady"
                                 ? pod.containers_ready.status
                                 : model::FindCondition(pod.other_conditions, type).status;
  return std::string(model::Name(truth));
}

}  // namespace

std::vector<MemberKey> MembersOf(const Definition& definition, size_t group, const MemberKey& owner,
                                 const model::Cluster& cluster) {
  const auto& [name, kind, label, of, where] = definition.children[group];
  std::vector<MemberKey> members;
  if (!label.empty()) {
    const auto add = [&members, &owner, label = std::string_view(label),
                      kind = kind](const model::Meta& meta) {
      if (owner.name == meta.labels[label]) members.push_back({kind, meta.ns, meta.name});
    };
    if (owner.ns.empty()) {
      cluster.ForEachMeta(kind, add);
    } else {
      for (const model::Meta* meta :
           cluster.table(kind).MetasMatching(owner.ns, {{{label, owner.name.view()}}}))
        add(*meta);
    }
    return members;
  }
  for (const MemberKey& parent :
       of ? MembersOf(definition, *of, owner, cluster) : std::vector{owner}) {
    if (const model::Meta* meta = cluster.FindMeta(parent))
      std::ranges::move(cluster.Owned(kind, *meta), std::back_inserter(members));
  }
  return members;
}

std::vector<MemberKey> OwnersOfMember(const Definition& definition, size_t group, model::Kind kind,
                                      const MemberKey& member, const model::Cluster& cluster) {
  const ChildGroup& children = definition.children[group];
  const model::Meta* meta = cluster.FindMeta(member);
  if (meta == nullptr) return {};
  if (!children.label.empty()) {
    const std::string_view name = meta->labels[children.label];
    if (name.empty()) return {};
    return {{kind, kind->namespaced ? member.ns : model::Symbol(), model::Symbol(name)}};
  }
  const model::Kind parent_kind = children.of ? definition.children[*children.of].kind : kind;
  const std::optional<MemberKey> parent =
      meta->owner.kind == parent_kind->name ? cluster.OwnerOf(*meta) : std::nullopt;
  if (!parent || parent->kind != parent_kind) return {};
  return children.of ? OwnersOfMember(definition, *children.of, kind, *parent, cluster)
                     : std::vector{*parent};
}

bool IsMemberField(model::Kind kind, std::string_view field) {
  const bool pod = kind == model::Pod::kKind;
  return field == "active" || field == "deleting" || field == "metadata.name" ||
         !LabelIn(field).empty() || (field == "ready" && (pod || kind == model::Node::kKind)) ||
         (field == "available" && pod) || (!ConditionIn(field).empty() && (pod || kind->custom)) ||
         PlainMemberFields().contains({&*kind, field});
}

std::string MemberField(const MemberKey& member, std::string_view field, Seconds min_ready,
                        const status::Facts& facts) {
  const model::Cluster& cluster = facts.cluster;
  if (member.kind == model::Pod::kKind) {
    if (auto value =
            PodField(*cluster.Find<model::Pod>(member.ns, member.name), field, min_ready, facts))
      return *std::move(value);
  }
  const model::Meta& meta = *cluster.FindMeta(member);
  if (field == "active" || field == "deleting")
    return Spelled(meta.deleting() == (field == "deleting"));
  if (field == "ready") return Spelled(cluster.FindNode(member.name)->ready.holds());
  if (field == "metadata.name") return meta.name.str();
  if (const std::string_view label = LabelIn(field); !label.empty())
    return std::string(meta.labels[label]);
  if (const std::string_view type = ConditionIn(field); !type.empty()) {
    return std::string(
        model::Name(model::FindCondition(cluster.FindCustom(member)->conditions, type).status));
  }
  return PlainMemberFields().at({&*member.kind, field})(member, cluster);
}

}  // namespace truestatus::kinds
