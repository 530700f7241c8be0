#pragma once

#include <string>

#include "model/meta.h"

namespace truestatus::kinds {

struct APIService {
  static constexpr model::KindInfo kInfo{.name = "APIService",
                                         .api_version = "apiregistration.k8s.io/v1",
                                         .plural = "apiservices",
                                         .namespaced = false,
                                         .optional = true};
  static constexpr model::Kind kKind{kInfo};

  model::Meta meta;
  // Both are empty if the API server serves it itself.
  model::Symbol service_ns;
  model::Symbol service;
  model::Condition available;

  model::Named named() const { return {service_ns, service.view()}; }
};

// "ServiceNotFound: it is served by service/gateway in shop"
std::string WhyUnavailable(const APIService& api);

}  // namespace truestatus::kinds
