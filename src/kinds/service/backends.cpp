#include "kinds/service/backends.h"

#include <fmt/core.h>

#include <algorithm>
#include <unordered_map>

#include "base/text.h"
#include "status/pod.h"
#include "verify/tally.h"

namespace truestatus::kinds {
namespace {

using model::Truth;
using status::Shortfall;

std::string EntryPath(const Backend& backend, std::string_view field) {
  return fmt::format("endpoints[{}]{}", backend.name().view(), field);
}

bool SamePorts(std::span<const model::Port> one, std::span<const model::Port> other) {
  return std::ranges::is_permutation(one, other);
}

std::string_view WhyLeftOut(Shortfall shortfall) {
  switch (shortfall) {
    case Shortfall::kEnded:
      return "has ended";
    case Shortfall::kTerminating:
      return "is being deleted";
    case Shortfall::kNoPort:
      return "has none of the Service's ports";
    case Shortfall::kNodeGone:
      return "is on a node that is gone";
    default:
      return "has no such address";
  }
}

class BackendComparison {
 public:
  BackendComparison(const BackendRecount& wanted, Inquiry& inquiry)
      : wanted_(wanted), inquiry_(inquiry), seen_(wanted.status.size()) {
    by_name_.reserve(wanted.status.size());
    for (size_t at = 0; at < wanted.status.size(); ++at) {
      by_name_.emplace(wanted.status[at].backend.pod_name.id(), at);
    }
  }

  void CheckHeld(const HeldBackends& held) {
    for (const Backend& backend : held.group->backends) {
      if (model::IsRedacted(backend.pod_name.view())) continue;
      const std::optional<size_t> match = Match(backend, held.family);
      if (!match) {
        AddSurplus(backend, held.holder);
        continue;
      }
      Seen& seen = seen_[*match];
      seen.holder = held.holder;
      // Endpoints list an address once for each set of ports that it shares with others.
      for (const model::Port& port : held.group->ports) {
        if (std::ranges::count(seen.ports, port) == 0) seen.ports.push_back(port);
      }
      CheckEntry(backend, wanted_.status[*match], held.holder);
    }
  }

  void CheckWanted(std::span<const HeldBackends> held, bool truncated) {
    for (size_t at = 0; at < seen_.size() && !truncated; ++at) {
      const WantedBackend& wanted = wanted_.status[at];
      if (!seen_[at].holder) {
        AddMissing(wanted, held);
      } else if (!SamePorts(seen_[at].ports, wanted.ports)) {
        const std::string ports = DescribePorts(wanted.ports);
        Add(*seen_[at].holder, wanted,
            {EntryPath(wanted.backend, ".ports"), DescribePorts(seen_[at].ports), ports},
            "is to be reached on " + ports);
      }
    }
  }

  std::vector<BackendFault> faults;

 private:
  struct Seen {
    std::optional<size_t> holder;
    std::vector<model::Port> ports;
  };

  std::optional<size_t> Match(const Backend& backend, std::optional<IpFamily> family) const {
    if (backend.pod_name.empty()) {
      const auto found = std::ranges::find(wanted_.status, backend.ip,
                                           [](const WantedBackend& one) { return one.backend.ip; });
      return found == wanted_.status.end() ? std::nullopt
                                           : std::optional<size_t>(found - wanted_.status.begin());
    }
    for (auto [at, end] = by_name_.equal_range(backend.pod_name.id()); at != end; ++at) {
      if (!family || wanted_.status[at->second].family == family) return at->second;
    }
    return std::nullopt;
  }

  void Add(size_t holder, const WantedBackend& wanted, verify::Field field,
           std::string_view truth) {
    const model::Meta& pod = wanted.pod->meta;
    faults.push_back({holder,
                      std::move(field),
                      fmt::format("pod/{} {}", pod.name.view(), truth),
                      {inquiry_.LastWrite(pod)}});
  }

  // An entry that follows what the pod should say is not the first wrong hop.
  bool IsReadinessDisputed(const model::Pod& pod) const {
    return status::ReadinessOf(pod, inquiry_.facts(status::View::kCorrected)).ready !=
           pod.ready.holds();
  }

  void CheckEntry(const Backend& said, const WantedBackend& wanted, size_t holder) {
    const Backend& right = wanted.backend;
    if (said.ip != right.ip && !model::IsRedacted(said.ip.view()) &&
        !model::IsRedacted(right.ip.view())) {
      Add(holder, wanted, {EntryPath(said, ".address"), said.ip.str(), right.ip.str()},
          "has the address " + right.ip.str());
    } else if (!said.pod_uid.empty() && !right.pod_uid.empty() && said.pod_uid != right.pod_uid &&
               inquiry_.context().minor.value_or(25) >= 25) {
      Add(holder, wanted,
          {EntryPath(said, ".targetRef.uid"), said.pod_uid.str(), right.pod_uid.str()},
          "has been replaced by another of that name");
    }
    const auto check = [&](std::string_view field, Truth reported, Truth actual, bool disputable) {
      if (reported == Truth::kAbsent || actual == Truth::kAbsent || reported == actual) return;
      if (disputable && IsReadinessDisputed(*wanted.pod)) return inquiry_.WakeSoon();
      Add(holder, wanted,
          {EntryPath(said, field), reported == Truth::kTrue, actual == Truth::kTrue},
          DescribeState(wanted));
    };
    check(".ready", model::TruthOf(said.ready), model::TruthOf(right.ready), true);
    check(".serving", said.serving, right.serving, true);
    check(".terminating", said.terminating, right.terminating, false);
  }

  static std::string DescribeState(const WantedBackend& wanted) {
    const bool ready = wanted.pod->ready.holds();
    return fmt::format(
        "is {}{}{}", ready ? "Ready" : "not Ready",
        wanted.pod->meta.deleting() ? " and being deleted" : "",
        !ready && wanted.backend.ready ? ", but the Service publishes such pods" : "");
  }

  void AddSurplus(const Backend& backend, size_t holder) {
    if (shares_.empty()) {
      for (const status::Share& share : wanted_.pods) {
        shares_.emplace(share.pod->meta.name.id(), &share);
      }
    }
    const auto found = shares_.find(backend.pod_name.id());
    const status::Share* share = found == shares_.end() ? nullptr : found->second;
    if (share != nullptr && IsTolerated(*share)) return;
    const auto* pod =
        inquiry_.cluster().Find<model::Pod>(inquiry_.subject().key.ns, backend.pod_name);
    if (share == nullptr && pod != nullptr && pod->meta.labels.redacted()) return;
    faults.push_back(ExplainSurplus(backend, share, inquiry_));
    faults.back().holder = holder;
  }

  // The controller does not wake for a node that is deleted; Pod GC ends such a pod soon.
  static bool IsTolerated(const status::Share& share) {
    return share.shortfall == Shortfall::kNodeGone || model::IsRedacted(share.pod->ipv4.view());
  }

  void AddMissing(const WantedBackend& wanted, std::span<const HeldBackends> held) {
    const model::Pod& pod = *wanted.pod;
    const bool in_slices = wanted.backend.serving != Truth::kAbsent;
    // Before 1.22, slices drop a pod as soon as it is being deleted.
    const bool dropped_early = pod.meta.deleting() && inquiry_.context().minor.value_or(22) < 22;
    if (wanted.optional() || dropped_early || model::IsRedacted(pod.meta.name.view())) return;
    const auto holder = std::ranges::find(held, wanted.family, &HeldBackends::family);
    Add(holder == held.end() ? 0 : holder->holder, wanted,
        {EntryPath(wanted.backend, ""), verify::Value(), wanted.backend.ip.str()},
        fmt::format("{}, has the address {}, and is not listed", DescribeState(wanted),
                    wanted.backend.ip.view()));
    // Its node may be gone, and then so is the pod within a minute.
    if (in_slices && inquiry_.cluster().FindNode(pod.node) == nullptr) {
      faults.back().dating.allowance = Seconds{60};
    }
  }

  const BackendRecount& wanted_;
  Inquiry& inquiry_;
  std::vector<Seen> seen_;  // One for each wanted entry.
  std::unordered_multimap<uint32_t, size_t> by_name_;
  std::unordered_map<uint32_t, const status::Share*> shares_;
};

std::string SummarizeFault(const verify::Field& field) {
  const size_t close = field.path.rfind(']');
  const size_t open = field.path.find('[');
  const std::string_view entry = std::string_view(field.path).substr(open + 1, close - open - 1);
  if (std::holds_alternative<std::monostate>(field.reported)) {
    return fmt::format("leaves out {}", entry);
  }
  if (std::holds_alternative<std::monostate>(field.actual)) {
    return fmt::format("still lists {}", entry);
  }
  const std::string_view property = std::string_view(field.path).substr(close + 2);
  if (const bool* said = std::get_if<bool>(&field.reported)) {
    return fmt::format("calls {} {}{}, but it is{}", entry, *said ? "" : "not ", property,
                       *said ? " not" : "");
  }
  return fmt::format("gives {} the {} {}, but it should be {}", entry, property,
                     verify::ToText(field.reported), verify::ToText(field.actual));
}

}  // namespace

bool IsControllersSlice(const EndpointSlice* slice) {
  return slice->manager() == "endpointslice-controller.k8s.io" && !slice->meta.deleting();
}

std::vector<BackendFault> CompareBackends(std::span<const HeldBackends> held,
                                          const BackendRecount& wanted, bool truncated,
                                          Inquiry& inquiry) {
  BackendComparison comparison(wanted, inquiry);
  for (const HeldBackends& one : held) comparison.CheckHeld(one);
  comparison.CheckWanted(held, truncated);
  return std::move(comparison.faults);
}

BackendFault ExplainSurplus(const Backend& backend, const status::Share* share,
                            const Inquiry& inquiry) {
  BackendFault fault{.field = {EntryPath(backend, ""), backend.ip.str(), verify::Value()}};
  const std::string name = "pod/" + backend.pod_name.str();
  const auto* pod = inquiry.cluster().Find<model::Pod>(inquiry.subject().key.ns, backend.pod_name);
  if (pod == nullptr) {
    const bool proven = inquiry.CoverageOf(model::Pod::kKind) == model::Extent::kProven;
    fault.evidence = backend.pod_name.empty()
                         ? "none of its pods has the address " + backend.ip.str()
                         : name + (proven ? " does not exist" : " is not in the input");
    fault.dating.dated = false;
    return fault;
  }
  fault.evidence =
      fmt::format("{} {}", name,
                  share == nullptr ? "does not match the selector" : WhyLeftOut(share->shortfall));
  // Taking a label away leaves no date.
  fault.dating = {inquiry.LastWrite(pod->meta), share != nullptr};
  return fault;
}

std::string DescribePorts(std::span<const model::Port> ports) {
  std::vector<std::string> described;
  for (const model::Port& port : ports) {
    described.push_back(fmt::format("{}{}{}/{}", port.name.view(), port.name.empty() ? "" : ":",
                                    port.number, port.protocol.view()));
  }
  std::ranges::sort(described);
  return described.empty() ? "no port" : Join(described, ", ");
}

void ReportBackendFaults(Finding finding, std::span<const BackendFault> faults, size_t holder,
                         model::Stamp written, Inquiry& inquiry) {
  constexpr size_t kMostEvidence = 3;
  std::vector<const BackendFault*> own;
  for (const BackendFault& fault : faults) {
    if (fault.holder == holder) own.push_back(&fault);
  }
  if (own.empty()) return;
  // The one that has lasted longest leads, and dates the finding.
  std::ranges::sort(own, {}, [](const BackendFault* fault) {
    return std::tuple(!fault->dating.dated, fault->dating.since.After(fault->dating.allowance),
                      std::string_view(fault->field.path));
  });
  for (const BackendFault* fault : own) {
    inquiry.Compared(fault->field);
    finding.fields.push_back(fault->field);
    if (finding.evidence.size() < kMostEvidence) verify::AddEvidence(finding, fault->evidence);
  }
  finding.summary = SummarizeFault(own.front()->field);
  verify::Dating dating = own.front()->dating;
  dating.since = std::max(dating.since, written);
  inquiry.Report(std::move(finding), dating);
}

}  // namespace truestatus::kinds
