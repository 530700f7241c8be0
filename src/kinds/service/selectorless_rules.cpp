#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "kinds/service/backends.h"

// Whoever wrote a selectorless Service's Endpoints answers for them. Only its slices are judged.
namespace truestatus::kinds {
namespace {

std::optional<BackendFault> FindDeadBackend(const Backend& backend, const Inquiry& inquiry) {
  const auto* pod = inquiry.cluster().Find<model::Pod>(inquiry.subject().key.ns, backend.pod_name);
  if (!backend.ready || backend.pod_name.empty()) return std::nullopt;
  if (pod == nullptr) return ExplainSurplus(backend, nullptr, inquiry);
  const bool moved = backend.ip != pod->ipv4 && backend.ip != pod->ipv6;
  if (!pod->terminal() && !moved) return std::nullopt;
  const status::Share share{
      pod, 0, pod->terminal() ? status::Shortfall::kEnded : status::Shortfall::kNoAddress};
  return ExplainSurplus(backend, &share, inquiry);
}

void JudgeLeftover(const EndpointSlice& slice, Inquiry& inquiry) {
  inquiry.Begin(EndpointSlice::kKind, slice.meta);
  if (inquiry.CoverageOf(model::Pod::kKind) == model::Extent::kAbsent) {
    return inquiry.CannotTellWithout(model::Pod::kKind);
  }
  std::vector<BackendFault> faults;
  for (const Backend& backend : slice.group.backends) {
    if (auto fault = FindDeadBackend(backend, inquiry)) faults.push_back(*std::move(fault));
  }
  ReportBackendFaults(
      {.rule = rule::kEndpointSliceLeftover,
       .blame = {"endpointslice-controller"},
       .evidence = {"its Service has no selector any more, so nothing maintains it"},
       .advice = "Put the Service's selector back, or delete this slice. A nudge "
                 "does nothing here."},
      faults, 0, inquiry.LastWrite(slice.meta), inquiry);
}

// The readiness of each address on each set of ports.
using MirrorEntries = std::map<std::pair<std::string, std::string>, bool>;

void AddMirrorEntries(const BackendGroup& group, MirrorEntries& entries) {
  const std::string ports = DescribePorts(group.ports);
  for (const Backend& backend : group.backends) {
    bool& ready = entries[{backend.ip.str(), ports}];
    ready = ready || backend.ready;
  }
}

std::vector<BackendFault> CompareMirrors(const Endpoints& endpoints,
                                         std::span<const EndpointSlice* const> mirrors) {
  MirrorEntries wanted;
  for (const BackendGroup& subset : endpoints.subsets) AddMirrorEntries(subset, wanted);
  MirrorEntries missing = wanted;
  std::vector<BackendFault> faults;
  // Without managedFields, nothing says when the Endpoints were last edited.
  const verify::Dating dating{.dated = endpoints.meta.touched > endpoints.meta.created};
  const auto add = [&](size_t holder, const MirrorEntries::key_type& entry, std::string_view field,
                       verify::Value reported, verify::Value actual, std::string_view verb) {
    if (model::IsRedacted(entry.first)) return;
    faults.push_back({holder,
                      {fmt::format("endpoints[{}]{}", entry.first, field), std::move(reported),
                       std::move(actual)},
                      fmt::format("its Endpoints {} {} on {}", verb, entry.first, entry.second),
                      dating});
  };
  for (size_t at = 0; at < mirrors.size(); ++at) {
    MirrorEntries held;
    AddMirrorEntries(mirrors[at]->group, held);
    for (const auto& [entry, ready] : held) {
      missing.erase(entry);
      if (const auto found = wanted.find(entry); found == wanted.end()) {
        add(at, entry, "", entry.first, verify::Value(), "do not have");
      } else if (found->second != ready) {
        add(at, entry, ".ready", ready, !ready, ready ? "do not offer" : "offer");
      }
    }
  }
  constexpr size_t kMostMirrored = 1000;
  if (wanted.size() > kMostMirrored) return faults;
  for (const auto& [entry, ready] : missing)
    add(0, entry, "", verify::Value(), entry.first, "have");
  return faults;
}

Finding MirrorFinding() {
  return {.rule = rule::kEndpointSliceMirrorWrong,
          .blame = {"endpointslice-mirroring-controller"},
          .advice = "A nudge of the Endpoints makes the controller copy them again."};
}

bool IsMirror(const EndpointSlice* slice) {
  return slice->manager() == "endpointslicemirroring-controller.k8s.io" && !slice->meta.deleting();
}

// Whether the input shows that these Endpoints should have a mirror, and have none.
bool LacksMirror(const Endpoints& endpoints, const Inquiry& inquiry) {
  constexpr int kFirstMinorToMirror = 19;
  constexpr int kFirstMinorToRunWithout = 33;
  const model::Cluster& cluster = inquiry.cluster();
  const auto slices = cluster.Naming<EndpointSlice>(endpoints.meta.ns, endpoints.meta.name);
  const int minor = inquiry.context().minor.value_or(kFirstMinorToRunWithout);
  // Where the mirroring controller is turned off, whoever writes the Endpoints writes slices too.
  const bool may_be_off =
      minor >= kFirstMinorToRunWithout && !std::ranges::all_of(slices, IsControllersSlice);
  const auto has_address = [](const BackendGroup& one) { return !one.backends.empty(); };
  return minor >= kFirstMinorToMirror && !may_be_off && !endpoints.meta.deleting() &&
         std::ranges::any_of(endpoints.subsets, has_address) &&
         std::ranges::none_of(slices, IsMirror) &&
         inquiry.facts().Lists(EndpointSlice::kKind, endpoints.meta.ns);
}

void ReportNoMirror(const Service& service, const Endpoints& endpoints, Inquiry& inquiry) {
  inquiry.Begin(Service::kKind, service.meta);
  Finding finding = MirrorFinding();
  finding.summary = "has Endpoints, but no EndpointSlice that mirrors them";
  finding.fields = {{"endpoints", verify::Value(), "present"}};
  finding.evidence = {"it has no selector, so its Endpoints should be copied into a slice"};
  if (inquiry.cluster().Naming<EndpointSlice>(service.meta.ns, service.meta.name).empty()) {
    finding.evidence.emplace_back(
        "kube-proxy reads only slices, so those addresses get no traffic");
  }
  inquiry.Report(std::move(finding),
                 {std::max(inquiry.LastWrite(service.meta), inquiry.LastWrite(endpoints.meta))});
}

void JudgeMirrors(const Endpoints& endpoints, std::span<const EndpointSlice* const> mirrors,
                  Inquiry& inquiry) {
  const std::vector<BackendFault> faults = CompareMirrors(endpoints, mirrors);
  model::Stamp written = inquiry.LastWrite(endpoints.meta);
  for (const EndpointSlice* slice : mirrors)
    written = std::max(written, inquiry.LastWrite(slice->meta));
  for (size_t at = 0; at < mirrors.size(); ++at) {
    inquiry.Begin(EndpointSlice::kKind, mirrors[at]->meta);
    ReportBackendFaults(MirrorFinding(), faults, at, written, inquiry);
  }
}

}  // namespace

void JudgeSelectorless(const Service& service, Inquiry& inquiry) {
  const auto* endpoints = inquiry.cluster().Find<Endpoints>(service.meta.ns, service.meta.name);
  const bool mirrored = endpoints != nullptr && !endpoints->leader_lock &&
                        endpoints->meta.labels["endpointslice.kubernetes.io/skip-mirror"] != "true";
  std::vector<const EndpointSlice*> mirrors;
  for (const EndpointSlice* slice :
       inquiry.cluster().Naming<EndpointSlice>(service.meta.ns, service.meta.name)) {
    if (IsControllersSlice(slice)) {
      JudgeLeftover(*slice, inquiry);
    } else if (mirrored && IsMirror(slice) && slice->meta.owner.uid == endpoints->meta.uid) {
      mirrors.push_back(slice);
    }
  }
  SortByName(mirrors);
  if (!mirrors.empty()) JudgeMirrors(*endpoints, mirrors, inquiry);
  if (mirrored && LacksMirror(*endpoints, inquiry)) ReportNoMirror(service, *endpoints, inquiry);
}

}  // namespace truestatus::kinds
