#include "kinds/service/uses.h"

#include "kinds/describe.h"

namespace truestatus::kinds {
namespace {

model::Kind KindOrNone(const model::KindSighting& names) {
  return model::AddCustomKind(names).value_or(model::Kind());
}

void AddIngressBackend(const Value& backend, const model::Symbol& ns,
                       std::vector<model::ServiceUse>& uses) {
  const Value service = backend["service"];
  const Value port = service["port"];
  if (service) {
    uses.push_back({ns, service["name"].Name(), port[port["name"] ? "name" : "number"].Name()});
  } else if (backend["serviceName"]) {  // Before networking.k8s.io/v1.
    uses.push_back({ns, backend["serviceName"].Name(), backend["servicePort"].Name()});
  }
}

}  // namespace

model::Kind IngressKind() {
  return KindOrNone({"Ingress", "networking.k8s.io/v1", "ingresses", "ing"});
}

std::vector<model::Kind> WebhookKinds() {
  constexpr const char* kVersion = "admissionregistration.k8s.io/v1";
  return {KindOrNone({"MutatingWebhookConfiguration", kVersion, "mutatingwebhookconfigurations", "",
                      false}),
          KindOrNone({"ValidatingWebhookConfiguration", kVersion, "validatingwebhookconfigurations",
                      "", false})};
}

std::vector<model::ServiceUse> ReadServiceUses(const Value& object,
                                               const model::CustomResource& resource) {
  std::vector<model::ServiceUse> uses;
  const std::string_view group = resource.kind->group();
  if (group == "admissionregistration.k8s.io") {
    object["webhooks"].ForEach([&](const Value& webhook) {
      const Value service = webhook["clientConfig"]["service"];
      if (!service || webhook["failurePolicy"].Text() == "Ignore") return;
      uses.push_back({service["namespace"].Name(), service["name"].Name(),
                      model::Symbol(std::to_string(service["port"].Count(443))),
                      webhook["name"].Name()});
    });
  } else if (resource.kind->name == "Ingress" &&
             (group == "networking.k8s.io" || group == "extensions")) {
    const Value spec = object["spec"];
    for (const char* field : {"defaultBackend", "backend"})
      AddIngressBackend(spec[field], resource.meta.ns, uses);
    spec["rules"].ForEach([&](const Value& rule) {
      rule["http"]["paths"].ForEach(
          [&](const Value& path) { AddIngressBackend(path["backend"], resource.meta.ns, uses); });
    });
  }
  return uses;
}

}  // namespace truestatus::kinds
