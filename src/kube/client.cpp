#include "kube/client.h"

#include <fmt/core.h>

#include <algorithm>
#include <atomic>
#include <mutex>

#include "base/json.h"
#include "kube/backoff.h"
#include "kube/connection.h"
#include "kube/credentials.h"
#include "kube/date_clock.h"
#include "kube/failure.h"
#include "kube/resource.h"
#include "kube/retry.h"
#include "kube/url.h"

namespace truestatus::kube {
namespace {

constexpr Seconds kConnectPatience{10};
// An API server's own address is often out of reach from outside, and that should show soon.
constexpr Seconds kPinnedConnectPatience{4};
constexpr Seconds kSilencePatience{30};
constexpr const char* kInClusterName = "kubernetes.default.svc";

Time LocalNow() { return std::chrono::floor<Seconds>(std::chrono::system_clock::now()); }

std::string PathAndQuery(const Request& request) {
  std::string text = request.path;
  char separator = '?';
  for (const auto& [name, value] : request.query) {
    text += fmt::format("{}{}={}", std::exchange(separator, '&'), name, PercentEncode(value));
  }
  return text;
}

std::vector<std::string> HeadersFor(const Request& request, const Url& url,
                                    const Credential& credential, const Impersonation& as) {
  std::vector<std::string> headers{"Host: " + url.Authority(), "Accept: " + request.accept,
                                   "Expect:"};
  headers.insert(headers.end(), request.headers.begin(), request.headers.end());
  const auto add = [&](const std::string& prefix, const std::string& value) {
    if (!value.empty()) headers.push_back(prefix + value);
  };
  if (!request.body.empty()) add("Content-Type: ", request.content_type);
  add("Authorization: Bearer ", credential.token);
  add("Authorization: Basic ", credential.basic);
  add("Impersonate-User: ", as.user);
  add("Impersonate-Uid: ", as.uid);
  for (const std::string& group : as.groups) add("Impersonate-Group: ", group);
  for (const auto& [key, value] : as.extras) {
    add("Impersonate-Extra-" + PercentEncode(key) + ": ", value);
  }
  return headers;
}

}  // namespace

struct Client::Shared {
  Shared(Config settings, std::shared_ptr<Credentials> source, Transport carrier, Clock& steady,
         std::string pin = "")
      : config(std::move(settings)),
        url(ParseUrl(config.server.url).value_or(Url{})),
        credentials(std::move(source)),
        transport(std::move(carrier)),
        clock(steady),
        pinned_address(std::move(pin)),
        authority(config.server) {}

  // A credential never goes out in the clear.
  Result<std::shared_ptr<const Credential>> CredentialToSend(const std::stop_token& stop) const {
    if (url.scheme != "https") return std::make_shared<const Credential>();
    return credentials->Current(LocalNow(), stop);
  }

  Transfer Prepare(const Request& request, const std::string& ca_pem, const Credential& credential,
                   const ByteSink& sink) {
    // libcurl verifies the URL's host, so another name goes into the URL and the host is dialled.
    Url named = url;
    std::string address = pinned_address;
    const std::string tls_name = by_in_cluster_name ? kInClusterName : config.server.tls_name;
    if (!tls_name.empty() && url.scheme == "https") {
      named.host = UrlHost(tls_name);
      if (address.empty()) address = url.Address();
    }
    const Duration timeout = request.timeout.value_or(Duration::zero());
    return {.server = config.server,
            .ca_pem = ca_pem,
            .credential = credential,
            .request = request,
            .url = named.str() + PathAndQuery(request),
            .address = std::move(address),
            .headers = HeadersFor(request, url, credential, config.impersonation),
            .connect_timeout = pinned_address.empty() ? kConnectPatience : kPinnedConnectPatience,
            .idle_timeout =
                request.idle_timeout.value_or(std::max<Duration>(kSilencePatience, timeout)),
            .timeout = timeout,
            .sink = sink,
            .on_date = [this](Time date) { HearDate(date); }};
  }

  void HearDate(Time date) {
    const std::scoped_lock lock(mutex);
    dates.Heard(date, clock.Now());
  }

  std::optional<Time> ServerTime() {
    const std::scoped_lock lock(mutex);
    return dates.At(clock.Now());
  }

  Outcome Perform(const Transfer& transfer, const std::stop_token& stop) {
    const std::string asked = transfer.request.method + " " + PathAndQuery(transfer.request);
    if (std::optional<Response> refusal = holds.On(asked, clock.Now())) {
      return {.response = std::move(*refusal)};
    }
    Outcome outcome = transport ? transport(transfer, stop) : OverNetwork(transfer, stop);
    holds.Note(asked, outcome.response, clock.Now());
    return outcome;
  }

  // The connection used last is used first, so that one thread stays with one server behind a
  // load balancer.
  Outcome OverNetwork(const Transfer& transfer, const std::stop_token& stop) {
    std::unique_lock lock(mutex);
    if (idle.empty()) idle.emplace_back();
    Connection connection = std::move(idle.back());
    idle.pop_back();
    lock.unlock();
    Outcome outcome = connection.Perform(transfer, stop);
    lock.lock();
    idle.push_back(std::move(connection));
    return outcome;
  }

  // The last reply, after every retry. A 2xx body goes to the sink.
  Result<Response> Send(const Request& request, const ByteSink& sink, const std::stop_token& stop) {
    const auto began = clock.Now();
    bool renewed = false;
    bool renamed = false;
    for (int tries = 1;; ++tries) {
      const auto credential = CredentialToSend(stop);
      RETURN_IF_ERROR(credential);
      const bool used_in_cluster_name = by_in_cluster_name;
      const Authority::Pem ca_pem = authority.Current(clock.Now());
      const Transfer transfer = Prepare(request, *ca_pem, **credential, sink);
      Outcome outcome = Perform(transfer, stop);

      const bool untrusted = outcome.mishap == Mishap::kUntrusted;
      if ((untrusted || outcome.mishap == Mishap::kBadAuthority) && authority.Renew(ca_pem))
        continue;
      if (untrusted && !pinned_address.empty() && !std::exchange(renamed, true)) {
        by_in_cluster_name = !used_in_cluster_name;
        continue;
      }
      if (outcome.response.status == 401 && !std::exchange(renewed, true)) {
        credentials->Refused(*credential);
        const auto fresh = CredentialToSend(stop);
        RETURN_IF_ERROR(fresh);
        if (!(*fresh)->SameSecretAs(**credential)) continue;
      }
      std::optional<Duration> delay = RetryDelay(request, outcome, tries);
      if (delay) delay = Jittered(*delay);
      if (delay && (transfer.timeout == Duration::zero() ||
                    clock.Now() + *delay < began + transfer.timeout)) {
        if (clock.Sleep(*delay, stop)) continue;
        outcome.mishap = Mishap::kCancelled;
      }
      if (outcome.mishap != Mishap::kNone) {
        return Fail(MishapError(config, pinned_address.empty() ? config.server.url : pinned_address,
                                transfer, outcome));
      }
      const std::scoped_lock lock(mutex);
      presented = *credential;
      return std::move(outcome.response);
    }
  }

  const Config config;
  const Url url;
  const std::shared_ptr<Credentials> credentials;
  const Transport transport;
  Clock& clock;
  const std::string pinned_address;
  std::atomic<bool> by_in_cluster_name = false;
  Authority authority;
  Holds holds;

  std::mutex mutex;  // For all below.
  DateClock dates;
  std::vector<Connection> idle;
  std::shared_ptr<const Credential> presented = std::make_shared<const Credential>();
};

Result<Client> Client::Create(Config config, Transport transport, Clock& clock) {
  if (!ParseUrl(config.server.url)) {
    return Fail({.code = ErrorCode::kUsage,
                 .what = "the server is not a URL",
                 .next_step = "give it as https://HOST:PORT"});
  }
  auto credentials = std::make_shared<Credentials>(config.identity, config.request_timeout);
  return Client(std::make_shared<Shared>(std::move(config), std::move(credentials),
                                         std::move(transport), clock));
}

Result<Response> Client::Exchange(const Request& request) const {
  constexpr size_t kLargestReply = size_t{256} << 20;
  Request timed = request;
  timed.timeout = request.timeout.value_or(config().request_timeout);
  std::string body;
  const ByteSink gather = [&](std::string_view bytes) -> Result<> {
    body += bytes;
    if (body.size() > kLargestReply) return Fail(StrangeReply(config(), request, "it has no end"));
    return {};
  };
  Result<Response> response = Exchange(timed, gather);
  if (response && response->ok()) response->body = std::move(body);
  return response;
}

Result<Response> Client::Exchange(const Request& request, const ByteSink& sink) const {
  return shared_->Send(request, sink, stop_);
}

Result<std::string> Client::Fetch(const Request& request) const {
  Result<Response> response = Exchange(request);
  RETURN_IF_ERROR(response);
  if (!response->ok()) return Fail(Refusal(request, *response));
  return std::move(response->body);
}

Result<Json> Client::FetchJson(const Request& request) const {
  return Fetch(request).map([](const auto& body) { return ParseJson(body).value_or(Json()); });
}

Result<> Client::Stream(const Request& request, const ByteSink& sink) const {
  const Result<Response> response = Exchange(request, sink);
  RETURN_IF_ERROR(response);
  if (!response->ok()) return Fail(Refusal(request, *response));
  return {};
}

Error Client::Refusal(const Request& request, const Response& response) const {
  const Time now = shared_->ServerTime().value_or(LocalNow());
  const std::scoped_lock lock(shared_->mutex);
  return RefusalError(config(), request, response, *shared_->presented, now);
}

Client Client::Cancellable(std::stop_token stop) const {
  Client copy = *this;
  copy.stop_ = std::move(stop);
  return copy;
}

Result<Client> Client::PinnedTo(std::string address, NamedBy named_by) const {
  const auto unverifiable = [&](std::string cause) {
    return Fail({ErrorCode::kUsage, "will not connect to " + address, std::move(cause)});
  };
  if (shared_->url.scheme != "https") {
    return unverifiable("the kubeconfig's server is not https, so no other can be verified");
  }
  if (config().server.insecure && named_by != NamedBy::kUser && address != shared_->url.Address()) {
    return unverifiable(
        "insecure-skip-tls-verify leaves it unverified, so it gets no credential unless "
        "--apiserver names it");
  }
  return Client(std::make_shared<Shared>(config(), shared_->credentials, shared_->transport,
                                         clock(), std::move(address)))
      .Cancellable(stop_);
}

Client Client::For(Server server) const {
  Config other = config();
  other.server = std::move(server);
  return Client(std::make_shared<Shared>(std::move(other), shared_->credentials, shared_->transport,
                                         clock()))
      .Cancellable(stop_);
}

Result<> Client::LogIn() const {
  RETURN_IF_ERROR(shared_->CredentialToSend(stop_));
  return {};
}

Result<Time> Client::Now() const {
  if (const std::optional<Time> now = shared_->ServerTime()) return *now;
  RETURN_IF_ERROR(Exchange({.path = "/version", .action = "read the server's time"}));
  // Only a proxy that drops the header leaves us with our own clock.
  if (!shared_->ServerTime()) shared_->HearDate(LocalNow());
  return shared_->ServerTime().value_or(LocalNow());
}

Result<std::string> Client::Version() const {
  const Request request{.path = "/version", .action = "read the server's version"};
  const Result<Json> reply = FetchJson(request);
  RETURN_IF_ERROR(reply);
  std::string version = StringAt(*reply, {"gitVersion"});
  if (version.empty()) return Fail(StrangeReply(config(), request, "it names no version"));
  return version;
}

const Config& Client::config() const { return shared_->config; }

Clock& Client::clock() const { return shared_->clock; }

Result<> Client::Sleep(Duration time) const {
  if (clock().Sleep(time, stop_)) return {};
  return Fail({ErrorCode::kCancelled, "it was stopped"});
}

}  // namespace truestatus::kube
