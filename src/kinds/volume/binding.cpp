// Claims and volumes: the phase of each follows from the other.

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <string>

#include "explain/warnings.h"
#include "kinds/describe.h"
#include "kinds/volume/volume.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using Claim = model::PersistentVolumeClaim;
using Volume = model::PersistentVolume;

constexpr std::string_view kPvcStatusWrong = "pvc-status-wrong";
constexpr std::string_view kPvStatusWrong = "pv-status-wrong";
constexpr const char* kBinder = "persistentvolume-binder";
constexpr Seconds kBinderResync{15};

void ReadPersistentVolumeClaim(const Value& object, Claim& claim) {
  const Value spec = object["spec"];
  const Value status = object["status"];
  const Value old_class = object["metadata"]["annotations"][model::annotation::kStorageClass];
  claim.keeps_annotations = object["metadata"]["annotations"] || claim.meta.spec_written;
  claim.phase = status["phase"].Name();
  claim.volume = spec["volumeName"].Name();
  claim.storage_class = (old_class ? old_class : spec["storageClassName"]).Name();
  for (const Value& amounts : {spec["resources"]["requests"], status["allocatedResources"]}) {
    const Quantity amount = ParseQuantity(amounts["storage"].Text()).value_or(0);
    claim.storage = std::max(claim.storage, (amount + kWhole - 1) / kWhole * kWhole);
  }
}

void ReadPersistentVolume(const Value& object, Volume& volume) {
  const Value spec = object["spec"];
  volume.phase = object["status"]["phase"].Name();
  volume.claim_ns = spec["claimRef"]["namespace"].Name();
  volume.claim = decode::ReadReference(spec["claimRef"]);
  if (const Value csi = spec["csi"]) {
    volume.unique_name = model::Symbol(fmt::format(
        "{}{}^{}", model::kCsiVolumePrefix, csi["driver"].Text(), csi["volumeHandle"].Text()));
  }
  decode::Touch(volume.meta, object["status"]["lastPhaseTransitionTime"].When());
}

struct Binding {
  std::string_view phase;  // What it should be. Empty in mid-binding, when any is right.
  std::string because;
  const model::Meta* other = nullptr;  // Null if the other side is gone, or there is none.
  std::optional<model::Gap> lacks;
};

// A dump whose UIDs were taken out can only go by names.
bool IsReservedFor(const Volume& volume, const Claim& claim) {
  const bool by_name = claim.meta.uid.empty() || model::IsRedacted(volume.claim.uid.view());
  return by_name ? volume.claim_ns == claim.meta.ns && volume.claim.name == claim.meta.name
                 : volume.claim.uid == claim.meta.uid;
}

// Whether `kind` there can show that one of them does not exist.
std::optional<model::Gap> GapInListOf(model::Kind kind, const model::Symbol& ns,
                                      const status::Facts& facts) {
  if (facts.ListsAll(kind, ns)) return std::nullopt;
  return facts.cluster.coverage.GapIn(kind, ns.view());
}

Binding BindingOfUnbound(const Claim& claim, const status::Facts& facts) {
  for (const Volume* volume : facts.cluster.Naming<Volume>(claim.meta.ns, claim.meta.name)) {
    // Until the volume is Bound, its size or its mode may rightly keep the two apart.
    const bool taken =
        claim.volume == volume->meta.name || (claim.volume.empty() && volume->phase == "Bound" &&
                                              !volume->meta.deleting() && !claim.meta.deleting());
    if (taken && IsReservedFor(*volume, claim)) {
      return {"Bound",
              fmt::format("{} is {}, and its claimRef names this claim",
                          model::KeyOf(*volume).str(), volume->phase.view()),
              &volume->meta};
    }
  }
  return {"Pending", "it has never been bound", &claim.meta, GapInListOf(Volume::kKind, {}, facts)};
}

Binding BindingOfClaim(const Claim& claim, const status::Facts& facts) {
  const bool unmarked = !claim.meta.annotations.Find(model::annotation::kBindCompleted);
  if (unmarked && (claim.phase == "Pending" || claim.volume.empty() || claim.keeps_annotations))
    return BindingOfUnbound(claim, facts);
  if (claim.volume.empty()) return {"Lost", "it names no volume", &claim.meta};
  const std::string name = "persistentvolume/" + claim.volume.str();
  const auto* volume = facts.cluster.Find<Volume>({}, claim.volume);
  if (volume == nullptr)
    return {"Lost", "there is no " + name, nullptr, GapInListOf(Volume::kKind, {}, facts)};
  if (IsReservedFor(*volume, claim)) return {"Bound", name + " is reserved for it", &volume->meta};
  if (volume->claim.uid.empty()) return {};
  return {"Lost", name + " belongs to another claim", &volume->meta};
}

Binding BindingOfVolume(const Volume& volume, const status::Facts& facts) {
  if (volume.claim && volume.claim.uid.empty() && volume.meta.uid.empty()) {
    return {.lacks = model::Gap{std::string(Volume::kInfo.name), "", "redacted"}};
  }
  if (volume.claim.uid.empty()) return {"Available", "no claim is bound to it", &volume.meta};
  const std::string name = fmt::format("persistentvolumeclaim/{} in {}", volume.claim.name.view(),
                                       volume.claim_ns.view());
  const std::string_view released = volume.phase == "Failed" ? "Failed" : "Released";
  const auto* claim = facts.cluster.Find<Claim>(volume.claim_ns, volume.claim.name);
  if (claim == nullptr)
    return {released, "there is no " + name, nullptr,
            GapInListOf(Claim::kKind, volume.claim_ns, facts)};
  if (!IsReservedFor(volume, *claim))
    return {released, name + " is another claim than it was bound to", &claim->meta};
  if (claim->volume != volume.meta.name) return {};
  return {"Bound", name + " names it", &claim->meta};
}

template <auto Derive, typename T>
void JudgePhase(const T& object, Inquiry& inquiry) {
  if (object.phase.empty())
    return inquiry.CannotTell(
        {std::string(T::kInfo.name), object.meta.ns.str(), "partial", "one has no status"});
  const Binding& binding = Derived<Derive>(object, inquiry.facts());
  if (binding.lacks) return inquiry.CannotTell(*binding.lacks);
  if (binding.phase.empty()) return;
  const verify::Field field{"status.phase", object.phase.str(), std::string(binding.phase)};
  inquiry.Compared(field);
  if (object.phase == binding.phase) return;
  Finding finding{.rule = T::kKind == Claim::kKind ? kPvcStatusWrong : kPvStatusWrong,
                  .blame = {kBinder},
                  .evidence = {binding.because},
                  .advice =
                      "Its controller looks again every 15 s, so no nudge helps. Look in the "
                      "controller manager's log for a refused write. Never edit a phase or a "
                      "claimRef: a volume that is released can lose its data."};
  verify::AddField(finding, field);
  // A deletion leaves no date, nor does the removal of a claimRef but in managedFields.
  const bool dated = binding.other == &object.meta ? static_cast<bool>(object.meta.spec_written)
                                                   : binding.other != nullptr;
  const model::Stamp since =
      std::max(inquiry.LastWrite(object.meta),
               binding.other != nullptr ? inquiry.LastWrite(*binding.other) : model::Stamp());
  inquiry.Report(std::move(finding), {since, dated, kBinderResync});
}

template <auto Derive, typename T>
void SettlePhase(TreeBuilder& builder, TreeNode& branch, const T& object) {
  const std::string_view phase = Derived<Derive>(object, builder.facts()).phase;
  branch.reported = object.phase.str();
  TreeBuilder::Settle(branch, std::string(phase.empty() ? object.phase.view() : phase));
}

// A summary explains many volumes, and must not search all attachments for each.
std::multimap<uint32_t, model::ObjectKey> AttachmentsByVolume(const model::Cluster& cluster,
                                                              const status::Facts& /*facts*/) {
  std::vector<const model::VolumeAttachment*> all = cluster.All<model::VolumeAttachment>();
  SortByName(all);
  std::multimap<uint32_t, model::ObjectKey> by_volume;
  for (const auto* one : all) by_volume.emplace(one->volume.id(), model::KeyOf(*one));
  return by_volume;
}

TreeNode ExplainVolume(TreeBuilder& builder, const Volume& volume) {
  TreeNode branch = builder.Start(model::KeyOf(volume));
  if (volume.claim)
    branch.remark = fmt::format("for {}/{}", volume.claim_ns.view(), volume.claim.name.view());
  const auto [first, last] = Derived<AttachmentsByVolume>(builder.cluster(), builder.facts())
                                 .equal_range(volume.meta.name.id());
  for (auto at = first; at != last; ++at)
    branch.children.push_back(explain::BuildTree(builder, at->second));
  SettlePhase<BindingOfVolume>(builder, branch, volume);
  return branch;
}

TreeNode ExplainClaim(TreeBuilder& builder, const Claim& claim) {
  TreeNode branch = builder.Start(model::KeyOf(claim));
  if (!claim.storage_class.empty()) branch.remark = "class " + claim.storage_class.str();
  if (!claim.volume.empty()) {
    branch.children.push_back(
        explain::BuildTreeIfFound(builder, {Volume::kKind, {}, claim.volume}));
  } else if (const model::Meta* volume = Derived<BindingOfClaim>(claim, builder.facts()).other;
             volume != nullptr && volume != &claim.meta) {
    branch.children.push_back(explain::BuildTree(builder, {Volume::kKind, {}, volume->name}));
  }
  if (claim.phase == "Pending") {
    const std::string warning = WhyUnbound(claim, builder.cluster());
    branch.notes.push_back(fmt::format("it has had no volume for {}{}{}",
                                       explain::AgeOf(claim.meta.created, builder.facts().now),
                                       warning.empty() ? "" : ": ", warning));
  }
  SettlePhase<BindingOfClaim>(builder, branch, claim);
  return branch;
}

}  // namespace

model::Descriptor DescribePersistentVolumeClaim() {
  return Describe<Claim>(
      {.read = ReadPersistentVolumeClaim,
       .captured = R"({
  "spec": {"volumeName": 1, "storageClassName": 1, "resources": "resources"},
  "status": {"phase": 1, "allocatedResources": 1}})",
       .shape = Shape{.last_field = "status.phase",
                      .marks = {"spec.accessModes"},
                      .also = "spec.resources"}},
      {.edges = Edges{{Relation::kNames, Volume::kKind, Role::kFact},
                      {Relation::kNamedBy, Volume::kKind, Role::kFact}},
       .rules =
           Rules{{kPvcStatusWrong, "A claim's phase does not follow its volume", kNoNudgeHelps}},
       .judge = JudgePhase<BindingOfClaim, Claim>,
       .explain = ExplainClaim,
       .standing = StandingOfClaim,
       .nudges = NoNudges,
       .effect = kNoEffect,
       .controller = kBinder});
}

model::Descriptor DescribePersistentVolume() {
  return Describe<Volume>(
      {.read = ReadPersistentVolume,
       .captured = R"({
  "spec": {
    "claimRef": {"namespace": 1, "name": 1, "uid": 1}, "csi": {"driver": 1, "volumeHandle": 1}},
  "status": {"phase": 1, "lastPhaseTransitionTime": 1}})",
       .shape =
           Shape{.last_field = "status.phase", .marks = {"spec.persistentVolumeReclaimPolicy"}}},
      {.edges = Edges{{Relation::kNames, Claim::kKind, Role::kFact}},
       .rules =
           Rules{{kPvStatusWrong, "A volume's phase does not follow its claim", kNoNudgeHelps}},
       .judge = JudgePhase<BindingOfVolume, Volume>,
       .explain = ExplainVolume,
       .standing = StandingOfVolume,
       .nudges = NoNudges,
       .effect = kNoEffect,
       .controller = kBinder});
}

}  // namespace truestatus::kinds
