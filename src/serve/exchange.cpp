#include "serve/exchange.h"

#include <httplib.h>

#include "base/text.h"
#include "serve/connection.h"

namespace truestatus::serve {
namespace {

// httplib reads a line of any length, and any number of lines, before it applies its own limits.
// So it is shown only a head that has already arrived whole.
class HeadStream : public httplib::Stream {
 public:
  HeadStream(std::string_view head, Connection& connection)
      : head_(head), connection_(connection) {}

  bool is_readable() const override { return !head_.empty(); }
  bool is_writable() const override { return true; }
  ssize_t read(char* into, size_t size) override {
    const size_t copied = head_.copy(into, size);
    head_.remove_prefix(copied);
    return static_cast<ssize_t>(copied);
  }
  ssize_t write(const char* bytes, size_t size) override {
    return connection_.Write({bytes, size}) ? static_cast<ssize_t>(size) : -1;
  }
  void get_remote_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  void get_local_ip_and_port(std::string& /*ip*/, int& /*port*/) const override {}
  socket_t socket() const override { return INVALID_SOCKET; }

 private:
  std::string_view head_;
  Connection& connection_;
};

// A server may ignore Range. httplib would match it with a recursive regex, and send the body once
// for every range that it lists.
void DropRangeHeaders(std::string& head) {
  const std::string lowered = Lowercase(head);
  for (size_t at = lowered.rfind("\nrange:"); at != std::string::npos && at > 0;
       at = lowered.rfind("\nrange:", at - 1)) {
    head.erase(at, head.find('\n', at + 1) - at);
  }
}

const Handler* FindRoute(const Routes& routes, std::string_view path) {
  const Handler* longest = nullptr;
  for (const auto& [route, handler] : routes) {
    if (route == path || (route.ends_with('/') && path.starts_with(route))) longest = &handler;
  }
  return longest;
}

std::string BearerToken(const httplib::Request& request) {
  constexpr std::string_view kScheme = "bearer ";
  const std::string header = request.get_header_value("Authorization");
  if (!Lowercase(header).starts_with(kScheme)) return "";
  return std::string(Trim(std::string_view(header).substr(kScheme.size())));
}

bool HasBody(const httplib::Request& request) {
  return request.has_header("Transfer-Encoding") ||
         (request.has_header("Content-Length") &&
          request.get_header_value("Content-Length") != "0");
}

void Send(const Response& response, httplib::Response& sent) {
  sent.status = response.status;
  sent.set_header("X-Content-Type-Options", "nosniff");
  if (response.status == 405) sent.set_header("Allow", "GET, HEAD");
  if (!response.body || response.body->empty()) return;
  // A provider is neither copied nor compressed.
  sent.set_content_provider(
      response.body->size(), std::string(response.content_type),
      [body = response.body](size_t offset, size_t size, const httplib::DataSink& sink) {
        return sink.write(body->data() + offset, size);
      });
}

class Conversation : private httplib::Server {
 public:
  Conversation(Connection& connection, const Routes& routes, const Limits& limits,
               Refusals& refusals, Log& log)
      : connection_(connection), routes_(routes), limits_(limits), refusals_(refusals), log_(log) {
    svr_sock_ = 0;  // Without one, httplib takes itself for stopped and sends no body.
    set_keep_alive_timeout(std::chrono::ceil<Seconds>(limits.read_time).count());
    set_keep_alive_max_count(kMostRequests);
    set_pre_routing_handler([this](const httplib::Request& request, httplib::Response& sent) {
      connection_.StopWaiting();
      const Response response = Respond(request);
      connection_.Allow(limits_.write_time);
      Send(response, sent);
      return HandlerResponse::Handled;
    });
  }

  void Run() {
    for (size_t turn = 1; turn <= kMostRequests && !ended_; ++turn) {
      std::optional<std::string> head = ReadHead();
      if (!head) return;
      DropRangeHeaders(*head);
      HeadStream stream(*head, connection_);
      bool parsed = false;
      const bool sent = process_request(stream, turn == kMostRequests, ended_,
                                        [&](const httplib::Request&) { parsed = true; });
      if (!parsed) Refuse(Refusal::kMalformed);
      if (!sent && connection_.timed_out()) Refuse(Refusal::kSlow);
      ended_ = ended_ || !sent;
    }
  }

 private:
  static constexpr size_t kMostRequests = 1000;

  void Refuse(Refusal why) {
    refusals_.Add(why, log_);
    ended_ = true;
  }

  std::optional<std::string> ReadHead() {
    constexpr std::string_view kBlankLine = "\r\n\r\n";
    connection_.Allow(limits_.read_time);
    size_t end = std::string::npos;
    while ((end = unread_.find(kBlankLine)) == std::string::npos &&
           unread_.size() <= limits_.head_bytes) {
      if (connection_.Read(unread_)) continue;
      // A connection that is merely idle has done no wrong.
      if (!unread_.empty()) Refuse(connection_.timed_out() ? Refusal::kSlow : Refusal::kMalformed);
      return std::nullopt;
    }
    if (end > limits_.head_bytes) {
      Refuse(Refusal::kOversized);
      connection_.Write(
          "HTTP/1.1 431 Request Header Fields Too Large\r\n"
          "Connection: close\r\nContent-Length: 0\r\n\r\n");
      return std::nullopt;
    }
    std::string head = unread_.substr(0, end + kBlankLine.size());
    unread_.erase(0, head.size());
    return head;
  }

  Response Respond(const httplib::Request& request) {
    if (HasBody(request)) {
      Refuse(Refusal::kOversized);
      return Reply(413, "a request here has no body\n");
    }
    if (request.method != "GET" && request.method != "HEAD") {
      Refuse(Refusal::kMalformed);
      return Reply(405, "only GET and HEAD are served\n");
    }
    const serve::Handler* handler = FindRoute(routes_, request.path);
    if (handler == nullptr) return Reply(404, "not found\n");
    try {
      return (*handler)({request.path, request.params, BearerToken(request), connection_.client(),
                         request.get_header_value(kRelayedTokenHeader), connection_.on_loopback()});
    } catch (const std::exception& failure) {
      log_.Warn("a request failed", {{"path", request.path}, {"error", failure.what()}});
      return Reply(500, "internal error; see the server's log\n");
    }
  }

  Connection& connection_;
  const Routes& routes_;
  const Limits& limits_;
  Refusals& refusals_;
  Log& log_;
  std::string unread_;
  bool ended_ = false;
};

}  // namespace

void Converse(Connection& connection, const Routes& routes, const Limits& limits,
              Refusals& refusals, Log& log) {
  connection.Allow(limits.read_time);
  if (!connection.Handshake()) {
    refusals.Add(Refusal::kHandshake, log);
    return;
  }
  Conversation(connection, routes, limits, refusals, log).Run();
  connection.Finish();
}

}  // namespace truestatus::serve
