#include "verify/fresh_writes.h"

#include <algorithm>
#include <map>

namespace truestatus::verify {
namespace {

// Several, since an object may have been written later than it shows.
constexpr size_t kAnchors = 5;

struct Anchor {
  model::Stamp written;
  uint64_t version = 0;
};

void KeepIfLate(std::vector<Anchor>& latest, Anchor anchor) {
  if (latest.size() == kAnchors && anchor.written <= latest.back().written) return;
  latest.insert(std::ranges::upper_bound(latest, anchor.written, std::greater(), &Anchor::written),
                anchor);
  latest.resize(std::min(latest.size(), kAnchors));
}

// In one etcd, a fresh write has a higher version than what was written before. Pods and Nodes
// date nearly every write of theirs, so they are asked if there are any.
bool SharesEtcd(model::Kind kind, uint64_t fresh_version,
                const std::map<model::Kind, std::vector<Anchor>>& earlier) {
  std::vector<Anchor> dated;
  std::vector<Anchor> any;
  for (const auto& [other, anchors] : earlier) {
    if (other == kind || other == model::Lease::kKind) continue;
    const bool dates_writes = other == model::Pod::kKind || other == model::Node::kKind;
    for (const Anchor& anchor : anchors) KeepIfLate(dates_writes ? dated : any, anchor);
  }
  const std::vector<Anchor>& asked = dated.empty() ? any : dated;
  const auto above = std::ranges::count_if(
      asked, [&](const Anchor& anchor) { return anchor.version > fresh_version; });
  return 2 * above <= std::ssize(asked);
}

}  // namespace

FreshWrites::FreshWrites(const model::Cluster& cluster, model::Stamp since) {
  std::map<model::Kind, Sequence> fresh;
  std::map<model::Kind, std::vector<Anchor>> earlier;
  for (const model::Kind kind : model::AllKinds()) {
    // Large clusters keep Events apart, and a client may put any time in one, or in a custom
    // resource.
    if (kind == model::Event::kKind || kind->custom) continue;
    std::vector<Anchor>& anchors = earlier[kind];
    cluster.ForEachMeta(kind, [&](const model::Meta& meta) {
      const model::Stamp written = std::max(meta.touched, meta.deleted);
      if (meta.resource_version == 0 || !written) return;
      if (written > since) {
        fresh[kind].emplace_back(meta.resource_version, written);
      } else {
        KeepIfLate(anchors, {written, meta.resource_version});
      }
    });
  }
  for (auto& [kind, writes] : fresh) {
    Order(writes);
    if (SharesEtcd(kind, writes.back().first, earlier)) {
      shared_.insert(shared_.end(), writes.begin(), writes.end());
      continue;
    }
    cluster.ForEachMeta(kind, [this, &own = writes](const model::Meta& meta) {
      const model::Stamp time = Before(own, meta.resource_version);
      if (time && !meta.uid.empty()) apart_[meta.uid] = time;
    });
  }
  Order(shared_);
}

model::Stamp FreshWrites::NotBefore(const model::Meta& meta) const {
  const auto own = apart_.find(meta.uid);
  return own != apart_.end() ? own->second : Before(shared_, meta.resource_version);
}

void FreshWrites::Order(Sequence& writes) {
  std::ranges::sort(writes);
  for (size_t at = 1; at < writes.size(); ++at) {
    writes[at].second = std::max(writes[at].second, writes[at - 1].second);
  }
}

model::Stamp FreshWrites::Before(const Sequence& writes, uint64_t version) {
  const auto later =
      std::ranges::lower_bound(writes, version, {}, [](const auto& write) { return write.first; });
  return later == writes.begin() ? model::Stamp() : std::prev(later)->second;
}

}  // namespace truestatus::verify
