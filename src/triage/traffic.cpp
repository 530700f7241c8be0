#include <fmt/core.h>

#include <algorithm>

#include "base/text.h"
#include "kinds/api_service.h"
#include "kinds/service/service.h"
#include "kinds/service/uses.h"
#include "kinds/stateful_set/stateful_set.h"
#include "triage/tracer.h"
#include "verify/chain.h"

namespace truestatus::triage {
namespace {

using kinds::Service;

// The names that its targetPorts give, and that none of the pods has.
std::vector<std::string> PortsLacking(const Service& service,
                                      std::span<const model::Pod* const> pods,
                                      const status::Facts& facts) {
  std::vector<std::string> lacking;
  for (const kinds::ServicePort& port : service.ports) {
    const auto has = [&](const model::Pod* pod) { return kinds::HasTargetPort(*pod, port, facts); };
    if (!port.target_name.empty() && std::ranges::none_of(pods, has))
      lacking.push_back(port.target_name.str());
  }
  return lacking;
}

Cause NoSuchPort(const Service& service, const model::Pod& pod,
                 std::span<const std::string> lacking) {
  std::vector<std::string> names;
  for (const model::ContainerSpec& container : pod.spec->containers) {
    for (const model::Port& port : container.named_ports) {
      // The name may be the right one, and the protocol or the container not.
      const bool namesake = std::ranges::count(lacking, port.name.view()) > 0;
      const bool regular = container.role == model::ContainerRole::kRegular;
      names.push_back(!namesake ? port.name.str()
                      : regular ? fmt::format("{} for {}", port.name.view(), port.protocol.view())
                                : fmt::format("{} on an init container", port.name.view()));
    }
  }
  return {.code = "no-port",
          .object = model::KeyOf(service),
          .summary = "none of its pods serves a port named " + NameSome(lacking),
          .since = std::max({service.meta.created, service.meta.spec_written, pod.meta.created}),
          .advice = names.empty() ? "Its pods name no port: give targetPort as a number."
                                  : fmt::format("Mend its targetPort; its pods have {}.",
                                                NameSome(names, 5))};
}

}  // namespace

Trail Tracer::OfService(const Key& key) {
  const Service& service = *cluster_.Find<Service>(key.ns, key.name);
  Trail trail;
  for (const Key& part : verify::ObjectsOf(cluster_, key)) {
    if (part != key && false_statuses_.contains(part)) trail.Add(Follow(part));
  }
  if (!trail.causes.empty()) trail.glance = "has the wrong backends";
  if (!kinds::HasManagedBackends(service)) return trail;
  if (!Has(model::Pod::kKind, key.ns) || service.selector.redacted()) {
    if (explain::StandingOf(builder_, key).state == explain::State::kDone) return trail;
    if (!service.selector.redacted()) trail.Add(OfEmptyService(key));
    trail.unknown = true;
    return trail;
  }
  std::vector<const model::Pod*> pods = cluster_.PodsMatching(key.ns, service.selector);
  std::erase_if(pods, [](const model::Pod* pod) { return !pod->active(); });
  const bool serves = std::ranges::any_of(pods, [&](const model::Pod* pod) {
    return pod->ready.holds() && !explain::IsAiling(status::HealthOf(pod->node, facts_));
  });
  const std::vector<std::string> lacking = PortsLacking(service, pods, facts_);
  // Most end here, which spares deriving their backends again.
  if (serves && lacking.empty() && !service.load_balancer) return trail;
  if (pods.empty()) {
    trail.Add(OfEmptyService(key));
    trail.glance = "has no backends";
    return trail;
  }
  std::ranges::sort(pods, {}, [](const model::Pod* pod) { return pod->meta.name.view(); });
  const explain::Standing standing = explain::StandingOf(builder_, key);
  // A port that serves nothing beside one that does is common, and unwell only if it is used.
  if (standing.state == explain::State::kDone) return trail;
  if (standing.state == explain::State::kUnknown) return {.unknown = true};
  const model::Stamp since = std::max(service.meta.created, service.meta.spec_written);
  if (standing.code == "no-address") {
    if (IsYoung(since, /*routine=*/true)) return {.young = true, .glance = "has no address"};
    trail.glance = "has no address";
    trail.impact = Impact::kDegraded;
    trail.Add(Blame(standing.detail,
                    {.code = standing.code,
                     .object = key,
                     .summary = "no load balancer has been made",
                     .detail = standing.detail,
                     .since = since,
                     .advice = "Look at the controller that provides them, if the cluster has one.",
                     .kubectl = Kubectl("describe", key)}));
    return trail;
  }
  trail.glance = "has no ready backend";
  trail.impact = Impact::kDown;
  if (!lacking.empty() && lacking.size() == service.ports.size())
    trail.Add(Blame(IdOf(key), NoSuchPort(service, *pods.front(), lacking)));
  for (const model::Pod* pod : pods) {
    // Its owner may know better what holds it.
    if (const Key owner = WorkloadOf(*pod, cluster_); owner.kind == kinds::StatefulSet::kKind)
      Follow(owner);
    if (!serves) trail.Add(Follow(model::KeyOf(*pod)));
  }
  if (!trail.causes.empty() || trail.young || trail.Add(outages_)) return trail;
  const model::Stamp changed = std::ranges::max(pods, {}, [](const model::Pod* pod) {
                                 return pod->status_changed;
                               })->status_changed;
  trail.young = IsYoung(std::max(since, changed));
  if (trail.young) return trail;
  trail.Add(Blame(IdOf(key), {.code = "no-cause",
                              .object = key,
                              .summary = "the objects show no cause",
                              .detail = standing.detail,
                              .advice = kDataPlane,
                              .kubectl = Kubectl("describe", key)}));
  return trail;
}

Trail Tracer::OfUse(const Key& user, const model::ServiceUse& use) {
  const Key key{Service::kKind, use.ns, use.service};
  // The AWS load balancer controller takes such a backend from an annotation.
  if (use.port == "use-annotation" || !Has(Service::kKind, use.ns)) return {};
  const model::Meta& meta = *cluster_.FindMeta(user);
  const Service* service = cluster_.Find<Service>(use.ns, use.service);
  if (service == nullptr) {
    if (IsYoung(meta.created)) return {.young = true};
    const bool proven = cluster_.coverage.Of(key.kind, use.ns.view()) == model::Extent::kProven;
    return Blame(IdOf(key), {.code = "no-service",
                             .object = key,
                             .summary = proven ? "it does not exist" : "it is not in the dump",
                             .advice = "Create it, or mend what names it.",
                             .kubectl = {"get", "services", "-n", use.ns.str()}});
  }
  Has(kinds::EndpointSlice::kKind, use.ns);
  Trail trail = Follow(key);
  if (trail.glance == "has no address") trail = {};  // Its users do not go by that.
  if (service->external_name || use.port.empty()) return trail;
  const auto port = std::ranges::find_if(service->ports, [&](const kinds::ServicePort& one) {
    return one.name == use.port || use.port == std::to_string(one.number);
  });
  if (port == service->ports.end()) {
    std::vector<std::string> ports;
    for (const kinds::ServicePort& one : service->ports)
      ports.push_back(std::to_string(one.number));
    trail.Add(Blame(
        IdOf(key) + use.port.str(),
        {.code = "no-port",
         .object = key,
         .summary =
             fmt::format("it has no port {}, which {} sends to", use.port.view(), user.str()),
         .advice = ports.empty() ? "Add the port."
                                 : fmt::format("Name one that it has: {}.", NameSome(ports, 5))}));
  } else if (!port->target_name.empty()) {
    const std::vector<const model::Pod*> pods = cluster_.PodsMatching(use.ns, service->selector);
    const std::vector<std::string> lacking = PortsLacking(*service, pods, facts_);
    if (!pods.empty() && std::ranges::count(lacking, port->target_name.view()) > 0)
      trail.Add(Blame(IdOf(key), NoSuchPort(*service, *pods.front(), lacking)));
  }
  // Scaled to zero is well, unless the API server needs it.
  if (trail.causes.empty() && !trail.young && !use.webhook.empty() &&
      explain::StandingOf(builder_, key).code == "scaled-to-zero") {
    trail.Add(
        Blame(IdOf(key), {.code = "no-backends",
                          .object = key,
                          .summary = fmt::format(
                              "its workload is scaled to zero, but the API server calls it for {}",
                              use.webhook.view()),
                          .advice = "Scale up the workload behind it."}));
  }
  return trail;
}

Trail Tracer::OfWebhook(const std::string& name) {
  Trail trail;
  for (const model::Kind kind : kinds::WebhookKinds()) {
    cluster_.ForEachMeta(kind, [&](const model::Meta& meta) {
      const Key key{kind, {}, meta.name};
      for (const model::ServiceUse& use : cluster_.FindCustom(key)->uses) {
        if (use.webhook != name) continue;
        Trail its = OfUse(key, use);
        for (auto& [cause, way] : its.causes) way.insert(way.begin(), key);
        trail.Add(its);
      }
    });
  }
  for (const model::Kind kind : kinds::WebhookKinds()) {
    if (trail.causes.empty()) Has(kind, {});
  }
  return trail;
}

Trail Tracer::OfAPIService(const Key& key) {
  const auto& api = *cluster_.Find<kinds::APIService>({}, key.name);
  if (api.available.holds()) return {};
  if (api.available.status == model::Truth::kAbsent) return {.unknown = true};
  Trail trail;
  if (!api.service.empty()) trail = OfUse(key, {api.service_ns, api.service, {}, key.name});
  if (trail.causes.empty() && (trail.young || IsYoung(api.available.since))) {
    trail.young = true;
  } else if (trail.causes.empty()) {
    trail =
        Blame(IdOf(key),
              {.code = "unavailable",
               .object = key,
               .summary = "the API server cannot reach it",
               .detail = kinds::WhyUnavailable(api),
               .since = api.available.since,
               .advice = fmt::format(
                   "Bring its server back, or delete the APIService if that is gone for good. {}",
                   kDataPlane),
               .kubectl = Kubectl("describe", key)});
  }
  for (const auto& [at, way] : trail.causes) {
    if (causes[at].code != "no-service") continue;
    causes[at].since = model::Earliest(causes[at].since, api.available.since);
    causes[at].advice =
        fmt::format("Bring it back, or delete {} if it is gone for good.", key.str());
  }
  trail.glance = "is unavailable";
  trail.impact = Impact::kDown;
  return trail;
}

}  // namespace truestatus::triage
