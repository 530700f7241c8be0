#include "kube/failure.h"

#include <fmt/core.h>

#include "base/json.h"
#include "base/text.h"
#include "kube/secrets.h"
#include "kube/url.h"

namespace truestatus::kube {
namespace {

constexpr const char* kCheckAddress =
    "check that the server's URL is that of a Kubernetes API server, or pick another --context";

std::string Cannot(const Request& request) {
  return "cannot " +
         (request.action.empty() ? request.method + " " + request.path : request.action);
}

std::string WithContext(const Config& config, const std::string& server) {
  if (config.context.empty()) return server;
  return fmt::format("{} (context '{}')", server, config.context);
}

std::string Lasting(Duration time) {
  if (time % Seconds{1} != Duration::zero()) return fmt::format("{}ms", time.count());
  return FormatAge(std::chrono::duration_cast<Seconds>(time));
}

bool Mentions(std::string_view text, std::string_view phrase) {
  return text.find(phrase) != std::string_view::npos;
}

// A Status's message, or else the first line of a body that is plain text.
std::string MessageOf(const Response& response) {
  constexpr size_t kLongest = 600;
  const std::optional<Json> status = ParseJson(response.body);
  const std::string_view body = Trim(response.body);
  if (!status && body.starts_with('<')) return "";
  std::string message =
      status ? StringAt(*status, {"message"}) : std::string(body.substr(0, body.find('\n')));
  if (message.size() > kLongest) message = message.substr(0, kLongest) + "...";
  return message;
}

// A proxy in front of the server may echo what it was sent.
std::string WithoutSecrets(std::string text, const Credential& credential) {
  constexpr size_t kShortestSecret = 8;
  for (const std::string& secret : {credential.token, credential.basic}) {
    if (secret.size() < kShortestSecret) continue;
    const std::string_view mask = "[credential]";
    for (size_t at = text.find(secret); at != std::string::npos;
         at = text.find(secret, at + mask.size())) {
      text.replace(at, secret.size(), mask);
    }
  }
  return text;
}

std::string WhyUnauthorized(const Credential& credential, Time now) {
  if (const auto end = TokenExpiry(credential.token); end && *end <= now) {
    return "the token expired at " + FormatTime(*end);
  }
  if (const auto end = CertificateExpiry(credential.certificate_pem); end && *end <= now) {
    return "the client certificate expired at " + FormatTime(*end);
  }
  if (credential.SameSecretAs({})) return "no credential was given";
  return "the credential is not accepted; it may have expired, or be for another cluster";
}

std::string HowToLogIn(const Config& config) {
  if (config.in_cluster) return "check that the pod's service account still exists";
  if (config.identity.exec) {
    return fmt::format("log in again, so that '{}' gives a fresh credential",
                       config.identity.exec->command);
  }
  return "log in again or renew the credential, or pick another --context";
}

std::string HowToGetTheRight(const Config& config, std::string_view message) {
  if (Mentions(message, "cannot impersonate")) {
    return "leave out --as, or ask a cluster admin for the right to impersonate";
  }
  if (Mentions(message, "\"system:anonymous\"")) {
    return "no credential was given: log in, or pick another --context or --user";
  }
  if (config.in_cluster) return "grant that right to the pod's service account";
  return "ask a cluster admin for that right, or pick another --context";
}

bool ByAdmission(std::string_view message) {
  return Mentions(message, "admission webhook") || Mentions(message, "failed calling webhook") ||
         Mentions(message, "ValidatingAdmissionPolicy");
}

struct Diagnosis {
  ErrorCode code;
  std::string next_step;
};

Diagnosis Diagnose(const Config& config, const Response& response, std::string_view message) {
  if (ByAdmission(message)) {
    return {ErrorCode::kRefused,
            "ask the owner of that webhook or policy to let this write through"};
  }
  switch (response.status) {
    case 403:
      return {ErrorCode::kForbidden, HowToGetTheRight(config, message)};
    case 404:
      return {ErrorCode::kNotFound,
              SaysNoSuchObject(response) ? "check the name and the namespace" : kCheckAddress};
    case 409:
      return {ErrorCode::kConflict, "run the command again"};
    case 410:
      return {ErrorCode::kExpired, "run the command again; -n makes a list shorter"};
    case 429:
      return {ErrorCode::kServer, "the API server is overloaded: try again later, or with -n"};
    default:
      break;
  }
  if (SaysCacheIsBehind(response)) {
    return {ErrorCode::kServer, "the server's watch cache is behind: 'truestatus caches' names it"};
  }
  if (response.status >= 500 && Mentions(message, "conversion webhook")) {
    return {ErrorCode::kServer, "bring back the conversion webhook that its CRD names"};
  }
  if (response.status >= 500) {
    return {ErrorCode::kServer, "try again; if it lasts, check the API server and etcd"};
  }
  if (Mentions(message, "HTTP request to an HTTPS server")) {
    return {ErrorCode::kRefused, "begin the server's URL with https://"};
  }
  return {ErrorCode::kRefused, response.status < 400 ? kCheckAddress : ""};
}

}  // namespace

Error MishapError(const Config& config, const std::string& server, const Transfer& transfer,
                  const Outcome& outcome) {
  const std::string where = WithContext(config, server);
  const std::string& detail = outcome.detail;
  const auto unreachable = [&](std::string cause, std::string next_step) {
    return Error{ErrorCode::kUnreachable, "cannot reach " + where, std::move(cause),
                 std::move(next_step)};
  };
  const auto interrupted = [&](const std::string& event, std::string next_step) {
    return Error{ErrorCode::kUnreachable, Cannot(transfer.request), where + " " + event,
                 std::move(next_step)};
  };
  const char* check_network =
      "check that the cluster is up and that your network or VPN reaches it, or pick another "
      "--context";
  const char* wait_longer = "check the API server's health, or allow more with --request-timeout";
  switch (outcome.mishap) {
    case Mishap::kCancelled:
      return {ErrorCode::kCancelled, Cannot(transfer.request), "it was cancelled", ""};
    case Mishap::kSinkFailed:
      return outcome.sink_error;
    case Mishap::kNoSuchHost:
      return unreachable("its name does not resolve", check_network);
    case Mishap::kCannotConnect:
      return unreachable("the connection was refused, or there is no route to it", check_network);
    case Mishap::kConnectTimeout:
      return unreachable("connecting timed out after " + Lasting(transfer.connect_timeout),
                         check_network);
    case Mishap::kProxy:
      return unreachable(
          fmt::format("the proxy {} failed: {}",
                      ParseUrl(transfer.server.proxy_url, "http").value_or(Url{}).str(), detail),
          "check the cluster's proxy-url in the kubeconfig, or HTTPS_PROXY and NO_PROXY");
    case Mishap::kUntrusted:
      return unreachable("its TLS certificate is not trusted: " + detail,
                         Mentions(detail, "subject name")
                             ? "give a name that the certificate has with --tls-server-name"
                             : "get a fresh kubeconfig, or give --certificate-authority");
    case Mishap::kHandshake:
      return unreachable("the TLS handshake failed: " + detail, kCheckAddress);
    case Mishap::kBadAuthority:
      return unreachable("the certificate authority cannot be used: " + detail,
                         "get a fresh kubeconfig, or give --certificate-authority");
    case Mishap::kBadCertificate:
      return {ErrorCode::kUnauthorized, "cannot use the client certificate for " + where, detail,
              "check that the certificate and its key belong together, and are not encrypted"};
    case Mishap::kSilent:
      return interrupted("timed out: it sent nothing for " + Lasting(transfer.idle_timeout),
                         wait_longer);
    case Mishap::kTimeout:
      return interrupted("timed out after " + Lasting(transfer.timeout), wait_longer);
    case Mishap::kBroken:
      return interrupted("broke the connection: " + detail,
                         "try again; if it lasts, check the API server and its load balancer");
    default:
      return interrupted("gave no usable reply: " + detail, kCheckAddress);
  }
}

Error RefusalError(const Config& config, const Request& request, const Response& response,
                   const Credential& credential, Time now) {
  const std::string where = WithContext(config, config.server.url);
  if (response.status == 401) {
    return {ErrorCode::kUnauthorized, "cannot log in to " + where,
            WhyUnauthorized(credential, now) + " (401 Unauthorized)", HowToLogIn(config)};
  }
  const std::string message =
      MessageOf({response.status, WithoutSecrets(response.body, credential)});
  Diagnosis diagnosis = Diagnose(config, response, message);
  return {diagnosis.code, Cannot(request),
          message.empty() ? fmt::format("{} answered with HTTP status {}", where, response.status)
                          : fmt::format("{} ({})", message, response.status),
          std::move(diagnosis.next_step)};
}

Error StrangeReply(const Config& config, const Request& request, const std::string& cause) {
  return {ErrorCode::kBadInput, Cannot(request),
          fmt::format("the reply of {} cannot be read: {}", WithContext(config, config.server.url),
                      cause),
          kCheckAddress};
}

bool SaysNoSuchObject(const Response& response) {
  if (response.status != 404) return false;
  const std::optional<Json> status = ParseJson(response.body);
  return status && StringAt(*status, {"kind"}) == "Status" &&
         StringAt(*status, {"message"}) != "the server could not find the requested resource";
}

bool SaysCacheIsBehind(const Response& response) {
  return response.status == 504 && Mentions(response.body, "ResourceVersionTooLarge");
}

}  // namespace truestatus::kube
