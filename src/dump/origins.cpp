#include "dump/origins.h"

#include <fmt/core.h>

#include <algorithm>

#include "model/evidence.h"

namespace truestatus::dump {
namespace {

// Files of one dump may seem this far apart: a Node's heartbeat is written every five minutes.
constexpr Seconds kLongestDump{600};
constexpr Seconds kClockSkew{60};

}  // namespace

void Origins::Enter(const std::string& file, const std::string& bundle) {
  current_ = bundle.empty() ? origins_.size()
                            : bundles_.try_emplace(bundle, origins_.size()).first->second;
  if (current_ == origins_.size()) {
    origins_.push_back({bundle.empty() ? file : bundle, !bundle.empty()});
  }
}

void Origins::Add(const decode::FoundObject& found, const model::Meta* held) {
  const model::ObjectKey key = model::KeyOf(found.object);
  Origin& origin = origins_[current_];
  origin.newest = std::max(origin.newest, model::MetaOf(found.object).touched);
  origin.recording |= found.setting == decode::Setting::kWatchEvent;
  if (key.kind == model::Event::kKind) return;
  if (held != nullptr) {
    const auto other = origin_of_.find(key);
    Compare(found, *held, other == origin_of_.end() ? 0 : other->second);
  }
  if (current_ != 0 || held != nullptr) origin_of_[key] = current_;
}

void Origins::Compare(const decode::FoundObject& found, const model::Meta& held, size_t other) {
  const model::Meta& meta = model::MetaOf(found.object);
  const bool two_uids = meta.uid != held.uid && !meta.uid.empty() && !held.uid.empty();
  if (!two_uids && meta.resource_version == held.resource_version) return;
  Origin& origin = origins_[current_];
  // `kubectl get --watch` prints bare objects, each again when it changes.
  origin.recording |=
      other == current_ && !origin.bundle && found.setting == decode::Setting::kAlone;

  Difference difference{model::KeyOf(found.object).str()};
  if (!meta.ns.empty()) difference.object += " in " + meta.ns.str();
  if (two_uids) {
    const model::Meta& earlier = meta.created < held.created ? meta : held;
    difference.recreated = std::max(meta.created, held.created);
    const bool one_go = other == current_ || origin.recording || origins_[other].recording;
    difference.rivals = earlier.touched > difference.recreated.After(kClockSkew) ||
                        (!one_go && (meta.created == held.created || meta.ns.empty() ||
                                     meta.owner.uid != held.owner.uid));
  }
  Difference& known =
      differences_.try_emplace(std::minmax(other, current_), difference).first->second;
  const bool older = model::Earliest(known.recreated, difference.recreated) != known.recreated;
  if (!known.rivals && (difference.rivals || older)) known = std::move(difference);
}

Result<> Origins::Check() const {
  for (const auto& [pair, difference] : differences_) {
    const Origin& one = origins_[pair.first];
    const Origin& other = origins_[pair.second];
    // A pod that was made anew a moment ago may be all that tells two quiet lists apart.
    const model::Stamp since =
        difference.recreated ? difference.recreated : std::min(one.newest, other.newest);
    const bool apart = pair.first != pair.second && !one.recording && !other.recording && since &&
                       since.After(kLongestDump) < std::max(one.newest, other.newest);
    if (!difference.rivals && !apart) continue;
    const std::string files = one.name + (one.name == other.name ? "" : " and " + other.name);
    const std::string how =
        difference.rivals || difference.recreated
            ? "with two UIDs, so these are two clusters or two times"
            : fmt::format("in two versions, among events up to {} and up to {}",
                          FormatTime(one.newest.time()), FormatTime(other.newest.time()));
    return Fail({.what = "cannot read " + files + " as one dump",
                 .cause = difference.object + " is there " + how,
                 .next_step = "check each dump in a run of its own"});
  }
  return {};
}

}  // namespace truestatus::dump
