#include "node/prober.h"

#include <ifaddrs.h>
#include <netdb.h>
#include <netinet/in.h>

#include <array>
#include <cerrno>
#include <map>

#include "node/curl_handle.h"

namespace truestatus::node {
namespace {

using model::Truth;

// Reads as much of a body as the kubelet does, and keeps none.
size_t DiscardBody(char* /*bytes*/, size_t /*one*/, size_t size, void* received) {
  constexpr size_t kMostRead = 10240;
  return (*static_cast<size_t*>(received) += size) > kMostRead ? 0 : size;
}

struct Attempt {
  explicit Attempt(const ProbeOrder& order)
      : id(order.id),
        connect_only(order.target.connect_only),
        handle(order.target.url, order.target.timeout) {
    handle.Set(CURLOPT_CONNECT_ONLY, CurlLong{connect_only});
    // Applications know probes by this prefix, and keep them out of their logs.
    handle.Set(CURLOPT_USERAGENT, "kube-probe/truestatus");
    // As the kubelet's: a pod's certificate is not for its address.
    handle.Set(CURLOPT_SSL_VERIFYPEER, 0L);
    handle.Set(CURLOPT_SSL_VERIFYHOST, 0L);
    handle.Set(CURLOPT_WRITEFUNCTION, DiscardBody);
    handle.Set(CURLOPT_WRITEDATA, &received);
    for (const std::string& header : order.target.headers) handle.AddHeader(header);
  }

  ProbeId id;
  bool connect_only;
  CurlHandle handle;
  size_t received = 0;
};

Truth OutcomeOf(const Attempt& attempt, CURLcode code) {
  if (code == CURLE_OK && attempt.connect_only) return Truth::kTrue;
  if (code == CURLE_OK || code == CURLE_WRITE_ERROR) {
    const auto status = attempt.handle.Get<CurlLong>(CURLINFO_RESPONSE_CODE);
    if (status >= 300 && status < 400) return Truth::kUnknown;
    return model::TruthOf(status >= 200 && status < 300);
  }
  // With no route, or with our packets dropped, the fault may well be on our side.
  const bool reached = attempt.handle.Get<CurlLong>(CURLINFO_OS_ERRNO) == ECONNREFUSED ||
                       attempt.handle.Get<CurlLong>(CURLINFO_NUM_CONNECTS) > 0;
  return reached ? Truth::kFalse : Truth::kUnknown;
}

}  // namespace

void RunProbes(
    const std::function<std::vector<ProbeOrder>(const std::vector<ProbeOutcome>&)>& trade,
    const std::stop_token& stop) {
  curl_global_init(CURL_GLOBAL_DEFAULT);
  CURLM* const multi = curl_multi_init();
  std::map<CURL*, std::unique_ptr<Attempt>> attempts;
  while (!stop.stop_requested()) {
    int remaining = 0;
    curl_multi_poll(multi, nullptr, 0, /*timeout_ms=*/500, nullptr);
    curl_multi_perform(multi, &remaining);
    std::vector<ProbeOutcome> outcomes;
    while (const CURLMsg* ended = curl_multi_info_read(multi, &remaining)) {
      const auto attempt = attempts.extract(ended->easy_handle);
      outcomes.push_back({attempt.mapped()->id, OutcomeOf(*attempt.mapped(), ended->data.result)});
      curl_multi_remove_handle(multi, attempt.key());
    }
    for (const ProbeOrder& order : trade(outcomes)) {
      auto attempt = std::make_unique<Attempt>(order);
      CURL* const easy = attempt->handle.get();
      curl_multi_add_handle(multi, easy);
      attempts[easy] = std::move(attempt);
    }
  }
  for (const auto& [easy, attempt] : attempts) curl_multi_remove_handle(multi, easy);
  curl_multi_cleanup(multi);
}

std::vector<std::string> LocalAddresses() {
  ifaddrs* interfaces = nullptr;
  if (getifaddrs(&interfaces) != 0) return {};
  std::vector<std::string> addresses;
  for (const ifaddrs* each = interfaces; each != nullptr; each = each->ifa_next) {
    std::array<char, NI_MAXHOST> text{};
    if (each->ifa_addr != nullptr && getnameinfo(each->ifa_addr, sizeof(sockaddr_in6), text.data(),
                                                 text.size(), nullptr, 0, NI_NUMERICHOST) == 0) {
      addresses.emplace_back(text.data());
    }
  }
  freeifaddrs(interfaces);
  return addresses;
}

}  // namespace truestatus::node
