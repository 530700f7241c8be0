#pragma once

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace truestatus::model {

// Why the API server refused to create an object. Its message can quote a value of the object, or
// be a webhook's own words, so only the known parts are kept.
struct Refusal {
  enum class By : uint8_t {
    kUnknown,
    kQuota,
    kQuotaNeedsRequests,  // The pod leaves out a resource that the quota counts.
    kPodSecurity,
    kWebhook,
    kWebhookDown,
    kAdmissionPolicy,
    kServiceAccount,
    kPriorityClass,
    kSecurityContextConstraints,
  };

  struct Amount {
    std::string resource;
    std::string quantity;
  };

  By by = By::kUnknown;
  std::string name;  // Of the quota, the webhook or whatever else refused. May be empty.
  // For kQuota.
  std::vector<Amount> requested;
  std::vector<Amount> used;
  std::vector<Amount> limited;

  // "requested: pods=1, used: pods=5, limited: pods=5"
  std::string Amounts() const;
  // In the API server's words, so that ParseRefusal gives it back. Empty for kUnknown.
  std::string str() const;
};

// From the message of a FailedCreate Event or of such a condition.
Refusal ParseRefusal(std::string_view message);

}  // namespace truestatus::model
