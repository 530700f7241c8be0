#include "kube/connection.h"

#include <algorithm>
#include <array>
#include <map>

#include "base/platform.h"
#include "base/text.h"
#include "kube/libcurl.h"

namespace truestatus::kube {
namespace {

using CurlList = std::unique_ptr<curl_slist, decltype(&curl_slist_free_all)>;

constexpr size_t kLargestRefusal = size_t{1} << 20;

CurlList ListOf(const std::vector<std::string>& lines) {
  curl_slist* list = nullptr;
  for (const std::string& line : lines) list = curl_slist_append(list, line.c_str());
  return {list, curl_slist_free_all};
}

CurlLong NumberInfo(CURL* easy, CURLINFO info) {
  CurlLong number = 0;
  curl_easy_getinfo(easy, info, &number);
  return number;
}

// What libcurl's callbacks fill in.
struct Reception {
  CURL* easy;
  const Transfer& transfer;
  Outcome outcome;
  Instant last_heard = Clock::Real().Now();
};

size_t OnHeader(char* bytes, size_t /*one*/, size_t size, void* context) {
  Reception& reception = *static_cast<Reception*>(context);
  reception.last_heard = Clock::Real().Now();
  const std::string_view line(bytes, size);
  const size_t colon = line.find(':');
  if (colon == std::string_view::npos) return size;
  const std::string name = Lowercase(line.substr(0, colon));
  const std::string value(Trim(line.substr(colon + 1)));
  if (name == "date") {
    const time_t date = curl_getdate(value.c_str(), nullptr);
    if (date > 0) reception.transfer.on_date(Time{Seconds{date}});
  } else if (name == "retry-after") {
    reception.outcome.response.retry_after =
        Seconds{std::clamp<int64_t>(ParseInteger(value).value_or(1), 0, INT32_MAX)};
  }
  return size;
}

size_t OnBody(char* bytes, size_t /*one*/, size_t size, void* context) {
  Reception& reception = *static_cast<Reception*>(context);
  Outcome& outcome = reception.outcome;
  outcome.response.status = static_cast<int>(NumberInfo(reception.easy, CURLINFO_RESPONSE_CODE));
  if (!outcome.response.ok()) {
    outcome.response.body.append(bytes, size);
    if (outcome.response.body.size() > kLargestRefusal) return 0;
  } else if (size > 0) {
    outcome.delivered = true;
    if (Result<> taken = reception.transfer.sink({bytes, size}); !taken) {
      outcome.mishap = Mishap::kSinkFailed;
      outcome.sink_error = std::move(taken.error());
      return 0;
    }
  }
  // After the sink, so that its time is not taken for the server's silence.
  reception.last_heard = Clock::Real().Now();
  return size;
}

void SetBlob(CURL* easy, CURLoption option, std::string bytes) {
  curl_blob blob{.data = bytes.data(), .len = bytes.size(), .flags = CURL_BLOB_COPY};
  curl_easy_setopt(easy, option, &blob);
}

// libcurl reuses a connection only for the same certificates, so a new one takes effect at once.
void SetTls(CURL* easy, const Transfer& transfer) {
  const Server& server = transfer.server;
  const Credential& credential = transfer.credential;
  curl_easy_setopt(easy, CURLOPT_SSLVERSION, CurlLong{CURL_SSLVERSION_TLSv1_2});
  if (server.insecure) {
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYPEER, 0L);
    curl_easy_setopt(easy, CURLOPT_SSL_VERIFYHOST, 0L);
  }
  if (server.insecure || !transfer.ca_pem.empty()) {
    // Else the system's roots would be trusted beside the cluster's.
    curl_easy_setopt(easy, CURLOPT_CAINFO, nullptr);
    curl_easy_setopt(easy, CURLOPT_CAPATH, nullptr);
  } else if (const char* authorities = SystemAuthorities()) {
    curl_easy_setopt(easy, CURLOPT_CAINFO, authorities);
  }
  if (!transfer.ca_pem.empty()) SetBlob(easy, CURLOPT_CAINFO_BLOB, transfer.ca_pem);
  if (!credential.certificate_pem.empty()) {
    SetBlob(easy, CURLOPT_SSLCERT_BLOB, credential.certificate_pem);
    SetBlob(easy, CURLOPT_SSLKEY_BLOB, credential.key_pem);
    curl_easy_setopt(easy, CURLOPT_KEYPASSWD, "");  // Fail on an encrypted key, and never prompt.
  }
}

void SetProxy(CURL* easy, std::string proxy_url) {
  // As in Go, the proxy resolves the server's name.
  if (proxy_url.starts_with("socks5:")) proxy_url.insert(proxy_url.find(':'), "h");
  // Both are set even when empty, or libcurl would apply the environment by rules of its own.
  curl_easy_setopt(easy, CURLOPT_PROXY, proxy_url.c_str());
  curl_easy_setopt(easy, CURLOPT_NOPROXY, "");
  curl_easy_setopt(easy, CURLOPT_SUPPRESS_CONNECT_HEADERS, 1L);
}

void SetRequest(CURL* easy, const Transfer& transfer) {
  const Request& request = transfer.request;
  curl_easy_setopt(easy, CURLOPT_URL, transfer.url.c_str());
  curl_easy_setopt(easy, CURLOPT_PATH_AS_IS, 1L);
  curl_easy_setopt(easy, CURLOPT_PROTOCOLS_STR, "http,https");
  // A connection carries one request at a time, so HTTP/2 would only add its framing.
  curl_easy_setopt(easy, CURLOPT_HTTP_VERSION, CurlLong{CURL_HTTP_VERSION_1_1});
  curl_easy_setopt(easy, CURLOPT_USERAGENT, "truestatus/" TRUESTATUS_VERSION);
  curl_easy_setopt(easy, CURLOPT_NOSIGNAL, 1L);
  curl_easy_setopt(easy, CURLOPT_TCP_KEEPALIVE, 1L);
  curl_easy_setopt(easy, CURLOPT_CONNECTTIMEOUT_MS, CurlLong{transfer.connect_timeout.count()});
  if (!transfer.server.disable_compression) curl_easy_setopt(easy, CURLOPT_ACCEPT_ENCODING, "gzip");
  if (request.method != "GET") {
    curl_easy_setopt(easy, CURLOPT_CUSTOMREQUEST, request.method.c_str());
    // If a reused connection dies before the reply, libcurl sends the request again, whatever its
    // method, and has no option against that. On a connection of its own, a write goes out once.
    curl_easy_setopt(easy, CURLOPT_FRESH_CONNECT, 1L);
    curl_easy_setopt(easy, CURLOPT_FORBID_REUSE, 1L);
  }
  if (!request.body.empty()) {
    curl_easy_setopt(easy, CURLOPT_POSTFIELDSIZE_LARGE,
                     static_cast<curl_off_t>(request.body.size()));
    curl_easy_setopt(easy, CURLOPT_POSTFIELDS, request.body.data());
  }
}

Mishap MishapOf(CURLcode code, CURL* easy, bool proxied) {
  static const std::map<CURLcode, Mishap> kMishaps{
      {CURLE_OK, Mishap::kNone},
      {CURLE_COULDNT_RESOLVE_HOST, Mishap::kNoSuchHost},
      {CURLE_COULDNT_CONNECT, Mishap::kCannotConnect},
      {CURLE_OPERATION_TIMEDOUT, Mishap::kConnectTimeout},
      {CURLE_COULDNT_RESOLVE_PROXY, Mishap::kProxy},
      {CURLE_PROXY, Mishap::kProxy},
      {CURLE_PEER_FAILED_VERIFICATION, Mishap::kUntrusted},
      {CURLE_SSL_CONNECT_ERROR, Mishap::kHandshake},
      {CURLE_SSL_CERTPROBLEM, Mishap::kBadCertificate},
      {CURLE_SSL_CACERT_BADFILE, Mishap::kBadAuthority},
      {CURLE_GOT_NOTHING, Mishap::kBroken},
      {CURLE_PARTIAL_FILE, Mishap::kBroken},
      {CURLE_RECV_ERROR, Mishap::kBroken},
      {CURLE_SEND_ERROR, Mishap::kBroken}};
  if (NumberInfo(easy, CURLINFO_HTTP_CONNECTCODE) >= 300) return Mishap::kProxy;
  if (proxied && code == CURLE_COULDNT_CONNECT) return Mishap::kProxy;
  return kMishaps.contains(code) ? kMishaps.at(code) : Mishap::kOther;
}

// Runs the transfer until libcurl ends it, or until we do and set the mishap.
CURLcode Drive(CURLM* multi, Reception& reception, const std::stop_token& stop) {
  const Transfer& transfer = reception.transfer;
  const std::stop_callback interrupt(stop, [multi] { curl_multi_wakeup(multi); });
  const Instant deadline =
      transfer.timeout > Duration::zero() ? Clock::Real().Now() + transfer.timeout : Instant::max();
  Mishap& mishap = reception.outcome.mishap;
  while (mishap == Mishap::kNone) {
    int running = 0;
    if (curl_multi_perform(multi, &running) != CURLM_OK) return CURLE_FAILED_INIT;
    if (const CURLMsg* done = curl_multi_info_read(multi, &running)) return done->data.result;
    const Instant now = Clock::Real().Now();
    const Instant silent_at = reception.last_heard + transfer.idle_timeout;
    if (stop.stop_requested()) {
      mishap = Mishap::kCancelled;
    } else if (now >= deadline) {
      mishap = Mishap::kTimeout;
    } else if (now >= silent_at) {
      mishap = Mishap::kSilent;
    } else {
      const auto wait = std::chrono::ceil<Duration>(std::min(deadline, silent_at) - now);
      curl_multi_poll(multi, nullptr, 0, static_cast<int>(std::min(wait, Duration{60000}).count()),
                      nullptr);
    }
  }
  return CURLE_ABORTED_BY_CALLBACK;
}

// Not before the first connection: it takes 2 MB, and a dump needs none.
CURLM* NewMultiHandle() {
  static const CURLcode kStarted = curl_global_init(CURL_GLOBAL_DEFAULT);
  return kStarted == CURLE_OK ? curl_multi_init() : nullptr;
}

}  // namespace

Connection::Connection()
    : multi_(NewMultiHandle(), curl_multi_cleanup), easy_(curl_easy_init(), curl_easy_cleanup) {}

Outcome Connection::Perform(const Transfer& transfer, const std::stop_token& stop) {
  if (stop.stop_requested()) return {.mishap = Mishap::kCancelled};
  if (!multi_ || !easy_) return {.mishap = Mishap::kOther, .detail = "libcurl could not start"};
  CURL* easy = easy_.get();
  Reception reception{.easy = easy, .transfer = transfer};
  std::array<char, CURL_ERROR_SIZE> words{};
  const CurlList headers = ListOf(transfer.headers);
  const CurlList route = ListOf({"::" + transfer.address});
  SetRequest(easy, transfer);
  SetTls(easy, transfer);
  SetProxy(easy, transfer.server.proxy_url);
  curl_easy_setopt(easy, CURLOPT_HTTPHEADER, headers.get());
  if (!transfer.address.empty()) curl_easy_setopt(easy, CURLOPT_CONNECT_TO, route.get());
  curl_easy_setopt(easy, CURLOPT_ERRORBUFFER, words.data());
  curl_easy_setopt(easy, CURLOPT_HEADERFUNCTION, OnHeader);
  curl_easy_setopt(easy, CURLOPT_HEADERDATA, &reception);
  curl_easy_setopt(easy, CURLOPT_WRITEFUNCTION, OnBody);
  curl_easy_setopt(easy, CURLOPT_WRITEDATA, &reception);

  curl_multi_add_handle(multi_.get(), easy);
  const CURLcode code = Drive(multi_.get(), reception, stop);
  curl_multi_remove_handle(multi_.get(), easy);

  Outcome outcome = std::move(reception.outcome);
  outcome.response.status = static_cast<int>(NumberInfo(easy, CURLINFO_RESPONSE_CODE));
  const bool refusal_cut_short = outcome.response.body.size() > kLargestRefusal;
  if (outcome.mishap == Mishap::kNone && !refusal_cut_short) {
    outcome.mishap = MishapOf(code, easy, !transfer.server.proxy_url.empty());
    outcome.detail = words[0] != '\0' ? words.data() : curl_easy_strerror(code);
  }
  curl_easy_reset(easy);  // It points at this call's locals.
  return outcome;
}

}  // namespace truestatus::kube
