#include <fmt/core.h>

#include <algorithm>

#include "kinds/service/backends.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::Kind;

Finding BackendFinding(Kind kind) {
  return {.rule = kind == Endpoints::kKind ? rule::kEndpointsWrong : rule::kEndpointSliceWrong,
          .blame = {verify::ControllerOf(kind)},
          .advice = "A nudge of the Service makes its controllers look again."};
}

// Whether the input can be taken to hold the pods behind the current subject.
bool HasPodsBehind(const Service& service, std::span<const HeldBackends> held,
                   const BackendRecount& wanted, Inquiry& inquiry) {
  if (service.selector.redacted()) {
    inquiry.CannotTell({"Service", service.meta.ns.str(), "redacted"});
    return false;
  }
  verify::Headcount headcount{.actual = static_cast<int32_t>(wanted.status.size()),
                              .none_in_input = wanted.pods.empty()};
  for (const HeldBackends& one : held) {
    headcount.reported += static_cast<int32_t>(one.group->backends.size());
  }
  return verify::HasChildren(headcount, inquiry);
}

// A pod that has vanished left no date, but its successor may have one.
void DateByOtherPods(std::vector<BackendFault>& faults, const BackendRecount& wanted,
                     const Inquiry& inquiry) {
  if (faults.empty()) return;
  const model::Stamp newest = verify::LastChangeAmong(wanted.pods, inquiry);
  for (BackendFault& fault : faults) {
    if (!fault.dating.dated) fault.dating.since = std::max(fault.dating.since, newest);
  }
}

// Both controllers write an object even for a Service with no pods.
void ReportNoObject(const Service& service, Kind missing, Inquiry& inquiry) {
  Finding finding = BackendFinding(missing);
  finding.summary = missing == Endpoints::kKind
                        ? "does not exist, though its Service has a selector"
                        : "has a selector, but no EndpointSlice";
  finding.fields = {{"endpoints", verify::Value(), "present"}};
  finding.evidence = {
      fmt::format("service/{} selects {}", service.meta.name.view(), service.selector.str())};
  inquiry.Report(std::move(finding), {inquiry.LastWrite(service.meta), false});
}

void JudgeEndpoints(const Service& service, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const auto* endpoints = cluster.Find<Endpoints>(service.meta.ns, service.meta.name);
  if (endpoints == nullptr) {
    // From 1.33 a cluster may run without the Endpoints controller.
    const bool may_be_off =
        cluster.Count(Endpoints::kKind) <= 1 &&
        !cluster.Naming<EndpointSlice>(service.meta.ns, service.meta.name).empty() &&
        inquiry.context().minor.value_or(33) >= 33;
    if (!inquiry.facts().Proves(Endpoints::kKind, service.meta.ns) || may_be_off) return;
    inquiry.Begin(Endpoints::kKind, {.ns = service.meta.ns, .name = service.meta.name});
    return ReportNoObject(service, Endpoints::kKind, inquiry);
  }
  inquiry.Begin(Endpoints::kKind, endpoints->meta);
  std::vector<HeldBackends> held;
  for (const BackendGroup& subset : endpoints->subsets) held.push_back({.group = &subset});
  const BackendRecount& wanted = Derived<RecountEndpoints>(service, inquiry.facts());
  if (!HasPodsBehind(service, held, wanted, inquiry)) return;

  constexpr size_t kCapacity = 1000;
  size_t entries = 0;  // One address can be in several subsets.
  for (const WantedBackend& entry : wanted.status)
    entries += std::max<size_t>(entry.ports.size(), 1);
  const bool truncated =
      endpoints->meta.annotations.Find(model::annotation::kOverCapacity) && entries > kCapacity;
  std::vector<BackendFault> faults = CompareBackends(held, wanted, truncated, inquiry);
  DateByOtherPods(faults, wanted, inquiry);
  ReportBackendFaults(BackendFinding(Endpoints::kKind), faults, 0,
                      std::max(inquiry.LastWrite(service.meta), inquiry.LastWrite(endpoints->meta)),
                      inquiry);
}

std::vector<const EndpointSlice*> OwnSlices(const Service& service, const model::Cluster& cluster) {
  std::vector<const EndpointSlice*> slices;
  for (const EndpointSlice* slice :
       cluster.Naming<EndpointSlice>(service.meta.ns, service.meta.name)) {
    if (IsControllersSlice(slice) && slice->meta.owner.uid == service.meta.uid)
      slices.push_back(slice);
  }
  SortByName(slices);
  return slices;
}

void JudgeSlices(const Service& service, Inquiry& inquiry) {
  const std::vector<const EndpointSlice*> slices = OwnSlices(service, inquiry.cluster());
  if (slices.empty()) {
    const bool proven = inquiry.facts().Proves(EndpointSlice::kKind, service.meta.ns);
    if (!proven || inquiry.context().minor.value_or(0) < 21) return;
    inquiry.Begin(Service::kKind, service.meta);
    return ReportNoObject(service, EndpointSlice::kKind, inquiry);
  }
  std::vector<HeldBackends> held;
  model::Stamp written = inquiry.LastWrite(service.meta);
  for (const EndpointSlice* slice : slices) {
    held.push_back({held.size(), slice->family, &slice->group});
  }
  const BackendRecount& wanted = Derived<RecountSlices>(service, inquiry.facts());
  std::vector<BackendFault> faults;
  for (size_t at = 0; at < slices.size(); ++at) {
    inquiry.Begin(EndpointSlice::kKind, slices[at]->meta);
    if (!HasPodsBehind(service, held, wanted, inquiry)) continue;
    if (at == 0) {
      faults = CompareBackends(held, wanted, false, inquiry);
      DateByOtherPods(faults, wanted, inquiry);
      // An entry may just have moved from one slice to another.
      for (const EndpointSlice* slice : slices)
        written = std::max(written, inquiry.LastWrite(slice->meta));
    }
    ReportBackendFaults(BackendFinding(EndpointSlice::kKind), faults, at, written, inquiry);
  }
}

bool ListsPods(const BackendGroup& group) {
  return std::ranges::any_of(group.backends,
                             [](const Backend& backend) { return !backend.pod_name.empty(); });
}

void NoteServiceMissing(const model::ObjectKey& key, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  if (inquiry.facts().Proves(Service::kKind, key.ns)) return;
  const auto* endpoints = cluster.Find<Endpoints>(key.ns, key.name);
  if (endpoints != nullptr && std::ranges::any_of(endpoints->subsets, ListsPods)) {
    inquiry.Begin(Endpoints::kKind, endpoints->meta);
    inquiry.CannotTellWithout(Service::kKind);
  }
  for (const EndpointSlice* slice : cluster.Naming<EndpointSlice>(key.ns, key.name)) {
    if (!IsControllersSlice(slice)) continue;
    inquiry.Begin(EndpointSlice::kKind, slice->meta);
    inquiry.CannotTellWithout(Service::kKind);
  }
}

// A Service whose backends are nowhere in the input must not pass for checked.
void NoteBackendsMissing(const Service& service, Inquiry& inquiry) {
  const model::Cluster& cluster = inquiry.cluster();
  const auto unlisted = [&](Kind kind) { return !inquiry.facts().Proves(kind, service.meta.ns); };
  if (unlisted(Endpoints::kKind) && unlisted(EndpointSlice::kKind) &&
      cluster.Find<Endpoints>(service.meta.ns, service.meta.name) == nullptr &&
      OwnSlices(service, cluster).empty()) {
    inquiry.Begin(Service::kKind, service.meta);
    inquiry.CannotTellWithout(EndpointSlice::kKind);
  }
}

}  // namespace

void JudgeBackends(const model::ObjectKey& key, Inquiry& inquiry) {
  const auto* service = inquiry.cluster().Find<Service>(key.ns, key.name);
  if (service == nullptr) return NoteServiceMissing(key, inquiry);
  if (service->meta.deleting() || service->external_name) return;
  if (!HasManagedBackends(*service)) return JudgeSelectorless(*service, inquiry);
  JudgeEndpoints(*service, inquiry);
  JudgeSlices(*service, inquiry);
  NoteBackendsMissing(*service, inquiry);
}

}  // namespace truestatus::kinds
