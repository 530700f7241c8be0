#include <fmt/core.h>

#include <algorithm>

#include "verify/backends.h"
#include "verify/rules.h"
#include "verify/tally.h"
#include "verify/units.h"

namespace truestatus::verify {
namespace {

using model::EndpointSlice;
using model::Extent;
using model::Kind;
using model::Service;

Finding BackendFinding(Kind kind) {
  return {.rule = kind == Kind::kEndpoints ? rule::kEndpointsWrong : rule::kEndpointSliceWrong,
          .blame = {ControllerOf(kind)},
          .advice = "A nudge of the Service makes its controllers look again."};
}

// Whether the input can be taken to hold the pods behind the current subject.
bool HasPodsBehind(const Service& service, std::span<const HeldBackends> held,
                   const status::BackendRecount& wanted, Inquiry& inquiry) {
  if (service.selector.redacted()) {
    inquiry.CannotTell({"Service", service.meta.ns.str(), "redacted"});
    return false;
  }
  Headcount headcount{.actual = static_cast<int32_t>(wanted.status.size()),
                      .none_in_input = wanted.pods.empty()};
  for (const HeldBackends& one : held) {
    headcount.reported += static_cast<int32_t>(one.group->backends.size());
  }
  return HasChildren(headcount, inquiry);
}

// A pod that has vanished left no date, but its successor may have one.
void DateByOtherPods(std::vector<BackendFault>& faults, const status::BackendRecount& wanted,
                     const Inquiry& inquiry) {
  if (faults.empty()) return;
  const model::Stamp newest = LastChangeAmong(wanted.pods, inquiry);
  for (BackendFault& fault : faults) {
    if (!fault.dating.dated) fault.dating.since = std::max(fault.dating.since, newest);
  }
}

// Both controllers write an object even for a Service with no pods.
void AllegeNoObject(const Service& service, Kind missing, Inquiry& inquiry) {
  Finding finding = BackendFinding(missing);
  finding.summary = missing == Kind::kEndpoints
                        ? "does not exist, though its Service has a selector"
                        : "has a selector, but no EndpointSlice";
  finding.fields = {{"endpoints", Value(), "present"}};
  finding.evidence = {
      fmt::format("service/{} selects {}", service.meta.name.view(), service.selector.str())};
  inquiry.Allege(std::move(finding), {inquiry.LastWrite(service.meta), false});
}

void JudgeEndpoints(const Service& service, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const auto* endpoints = cluster.Find<model::Endpoints>(service.meta.ns, service.meta.name);
  if (endpoints == nullptr) {
    // From 1.33 a cluster may run without the Endpoints controller.
    const bool may_be_off = cluster.Count(Kind::kEndpoints) <= 1 &&
                            !cluster.SlicesOf(service.meta.ns, service.meta.name).empty() &&
                            inquiry.circumstances().minor.value_or(33) >= 33;
    if (cluster.coverage.Of(Kind::kEndpoints, service.meta.ns.view()) != Extent::kProven ||
        may_be_off) {
      return;
    }
    inquiry.Begin(Kind::kEndpoints, {.ns = service.meta.ns, .name = service.meta.name});
    return AllegeNoObject(service, Kind::kEndpoints, inquiry);
  }
  inquiry.Begin(Kind::kEndpoints, endpoints->meta);
  std::vector<HeldBackends> held;
  for (const model::BackendGroup& subset : endpoints->subsets) held.push_back({.group = &subset});
  const status::BackendRecount wanted = status::RecountEndpoints(service, inquiry.facts());
  if (!HasPodsBehind(service, held, wanted, inquiry)) return;

  constexpr size_t kCapacity = 1000;
  size_t entries = 0;  // One address can be in several subsets.
  for (const status::WantedBackend& entry : wanted.status)
    entries += std::max<size_t>(entry.ports.size(), 1);
  const bool truncated =
      endpoints->meta.annotations.Find(model::annotation::kOverCapacity) && entries > kCapacity;
  std::vector<BackendFault> faults = CompareBackends(held, wanted, truncated, inquiry);
  DateByOtherPods(faults, wanted, inquiry);
  AllegeBackendFaults(BackendFinding(Kind::kEndpoints), faults, 0,
                      std::max(inquiry.LastWrite(service.meta), inquiry.LastWrite(endpoints->meta)),
                      inquiry);
}

std::vector<const EndpointSlice*> OwnSlices(const Service& service, const model::Cluster& cluster) {
  std::vector<const EndpointSlice*> slices;
  for (const EndpointSlice* slice : cluster.SlicesOf(service.meta.ns, service.meta.name)) {
    if (IsControllersSlice(slice) && slice->meta.owner.uid == service.meta.uid)
      slices.push_back(slice);
  }
  std::ranges::sort(slices, {}, [](const EndpointSlice* slice) { return slice->meta.name.view(); });
  return slices;
}

void JudgeSlices(const Service& service, Inquiry& inquiry) {
  const std::vector<const EndpointSlice*> slices = OwnSlices(service, inquiry.cluster());
  if (slices.empty()) {
    const Extent extent =
        inquiry.cluster().coverage.Of(Kind::kEndpointSlice, service.meta.ns.view());
    if (extent != Extent::kProven || inquiry.circumstances().minor.value_or(0) < 21) return;
    inquiry.Begin(Kind::kService, service.meta);
    return AllegeNoObject(service, Kind::kEndpointSlice, inquiry);
  }
  std::vector<HeldBackends> held;
  model::Stamp written = inquiry.LastWrite(service.meta);
  for (const EndpointSlice* slice : slices) {
    held.push_back({held.size(), slice->family, &slice->group});
  }
  const status::BackendRecount wanted = status::RecountSlices(service, inquiry.facts());
  std::vector<BackendFault> faults;
  for (size_t at = 0; at < slices.size(); ++at) {
    inquiry.Begin(Kind::kEndpointSlice, slices[at]->meta);
    if (!HasPodsBehind(service, held, wanted, inquiry)) continue;
    if (at == 0) {
      faults = CompareBackends(held, wanted, false, inquiry);
      DateByOtherPods(faults, wanted, inquiry);
      // An entry may just have moved from one slice to another.
      for (const EndpointSlice* slice : slices)
        written = std::max(written, inquiry.LastWrite(slice->meta));
    }
    AllegeBackendFaults(BackendFinding(Kind::kEndpointSlice), faults, at, written, inquiry);
  }
}

bool ListsPods(const model::BackendGroup& group) {
  return std::ranges::any_of(
      group.backends, [](const model::Backend& backend) { return !backend.pod_name.empty(); });
}

void NoteServiceMissing(const model::ObjectKey& key, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  if (cluster.coverage.Of(Kind::kService, key.ns.view()) == Extent::kProven) return;
  const auto* endpoints = cluster.Find<model::Endpoints>(key.ns, key.name);
  if (endpoints != nullptr && std::ranges::any_of(endpoints->subsets, ListsPods)) {
    inquiry.Begin(Kind::kEndpoints, endpoints->meta);
    inquiry.CannotTellWithout(Kind::kService);
  }
  for (const EndpointSlice* slice : cluster.SlicesOf(key.ns, key.name)) {
    if (!IsControllersSlice(slice)) continue;
    inquiry.Begin(Kind::kEndpointSlice, slice->meta);
    inquiry.CannotTellWithout(Kind::kService);
  }
}

// A Service whose backends are nowhere in the input must not pass for checked.
void NoteBackendsMissing(const Service& service, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const auto unlisted = [&](Kind kind) {
    return cluster.coverage.Of(kind, service.meta.ns.view()) != Extent::kProven;
  };
  if (unlisted(Kind::kEndpoints) && unlisted(Kind::kEndpointSlice) &&
      cluster.Find<model::Endpoints>(service.meta.ns, service.meta.name) == nullptr &&
      OwnSlices(service, cluster).empty()) {
    inquiry.Begin(Kind::kService, service.meta);
    inquiry.CannotTellWithout(Kind::kEndpointSlice);
  }
}

}  // namespace

void JudgeBackends(const model::ObjectKey& key, Inquiry& inquiry) {
  const auto* service = inquiry.cluster().Find<Service>(key.ns, key.name);
  if (service == nullptr) return NoteServiceMissing(key, inquiry);
  if (service->meta.deleting() || service->external_name) return;
  if (!status::HasManagedBackends(*service)) return JudgeSelectorless(*service, inquiry);
  JudgeEndpoints(*service, inquiry);
  JudgeSlices(*service, inquiry);
  NoteBackendsMissing(*service, inquiry);
}

}  // namespace truestatus::verify
