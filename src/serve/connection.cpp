#include "serve/connection.h"

#include <curl/curl.h>

#include <algorithm>
#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <new>
#include <system_error>

#include "base/text.h"

namespace truestatus::serve {
namespace {

std::string Unescaped(const std::string& text) {
  int size = 0;
  const std::unique_ptr<char, decltype(&curl_free)> plain(
      curl_easy_unescape(nullptr, text.c_str(), static_cast<int>(text.size()), &size), curl_free);
  if (!plain) throw std::bad_alloc();
  return {plain.get(), static_cast<size_t>(size)};
}

// What stands before the first `mark`, and what after it.
std::pair<std::string, std::string> CutAt(std::string_view text, char mark) {
  const size_t at = text.find(mark);
  return {std::string(text.substr(0, at)),
          std::string(at == std::string_view::npos ? "" : text.substr(at + 1))};
}

// With only the path and the query, from the target of a request line.
Request RequestFor(std::string_view target) {
  auto [path, query] = CutAt(target, '?');
  std::ranges::replace(query, '+', ' ');
  Request request{.path = Unescaped(path)};
  for (const std::string_view parameter : Split(query, '&')) {
    const auto [name, value] = CutAt(parameter, '=');
    if (!name.empty()) request.query.emplace(Unescaped(name), Unescaped(value));
  }
  return request;
}

// The answer of the longest route that takes the path.
Response Route(const Routes& routes, const Request& request, Log& log) try {
  const Handler* longest = nullptr;
  for (const auto& [route, handler] : routes) {
    if (route == request.path || (route.ends_with('/') && request.path.starts_with(route))) {
      longest = &handler;
    }
  }
  return longest != nullptr ? (*longest)(request) : Reply(404, "not found\n");
} catch (const std::exception& failure) {
  log.Warn("a request failed", {{"path", request.path}, {"error", failure.what()}});
  return Reply(500, "internal error; see the server's log\n");
}

std::string BearerToken(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (!Lowercase(authorization).starts_with(kScheme)) return "";
  return std::string(Trim(authorization.substr(kScheme.size())));
}

}  // namespace

void Connection::Start(Tls* tls) {
  if (tls == nullptr) return ReadHead();
  SSL* const session = tls->NewSession(log_);
  if (session == nullptr) return refusals_.Add("handshake", log_);
  tls_.emplace(socket_, session);
  Allow(options_.limits.read_time);
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [this, self = shared_from_this()](Outcome error) {
                          error ? refusals_.Add("handshake", log_) : ReadHead();
                        });
}

void Connection::Close() {
  Outcome ignored;
  socket_.close(ignored);
}

void Connection::Allow(Duration time) {
  waiting_since_ = Clock::Real().Now();
  deadline_.expires_after(time);
  deadline_.async_wait([this, alive = weak_from_this()](Outcome) {
    if (alive.expired() || deadline_.expiry() > Clock::Real().Now()) return;
    timed_out_ = true;
    Close();
  });
}

void Connection::ReadHead() {
  Allow(options_.limits.read_time);
  parser_.emplace().header_limit(static_cast<uint32_t>(options_.limits.head_bytes));
  auto done = std::bind_front(&Connection::OnHead, shared_from_this());
  tls_ ? http::async_read_header(*tls_, unread_, *parser_, std::move(done))
       : http::async_read_header(socket_, unread_, *parser_, std::move(done));
}

void Connection::OnHead(Outcome error, size_t size) {
  if (!parser_->got_some()) return;  // A connection that is merely idle has done no wrong.
  if (timed_out_) return refusals_.Add("slow", log_);
  if (!socket_.is_open()) return;
  // The parser applies its limit to the request line and to the headers apart.
  if (error == http::error::header_limit || error == http::error::buffer_overflow ||
      size > options_.limits.head_bytes) {
    return Refuse("oversized", 431, "the request is too large\n");
  }
  if (error && error != http::error::body_limit) {
    return Refuse("malformed", 400, "that is not an HTTP request\n");
  }
  const auto& head = parser_->get();
  if (!parser_->is_done() || head.count(http::field::transfer_encoding) > 0) {
    return Refuse("oversized", 413, "a request here has no body\n");
  }
  if (head.method() != http::verb::get && head.method() != http::verb::head) {
    return Refuse("malformed", 405, "only GET and HEAD are served\n");
  }
  Handle();
}

void Connection::Refuse(std::string_view why, int status, std::string text) {
  refusals_.Add(why, log_);
  Send(Reply(status, std::move(text)), false);
}

// A handler may wait, say for a TokenReview, so each has a thread.
void Connection::Handle() try {
  waiting_since_ = kNotWaiting;
  deadline_.expires_at(kNotWaiting);
  const auto& head = parser_->get();
  Request request = RequestFor(head.target());
  request.bearer_token = BearerToken(head[http::field::authorization]);
  request.relayed_token = head[kRelayedTokenHeader];
  if (tls_) request.certificate = VerifiedClient(*tls_->native_handle());
  request.on_loopback = OnLoopback(socket_);
  const bool keep_alive = head.version() == 11 && head.keep_alive();
  handler_ =
      std::jthread([this, self = shared_from_this(), request = std::move(request), keep_alive,
                    work = asio::make_work_guard(socket_.get_executor())]() mutable {
        // `self` moves on, so that this thread is not the one to destroy the connection.
        asio::post(work.get_executor(),
                   std::bind_front(&Connection::Send, std::move(self),
                                   Route(options_.routes, request, log_), keep_alive));
      });
} catch (const std::system_error&) {
  refusals_.Add("busy", log_);
}

void Connection::Send(Response response, bool keep_alive) {
  Allow(options_.limits.write_time);
  const std::string_view body = response.body ? *response.body : std::string_view();
  reply_ = {};
  reply_.result(static_cast<unsigned>(response.status));
  reply_.keep_alive(keep_alive);
  reply_.content_length(body.size());
  reply_.set(http::field::content_type, response.content_type);
  reply_.set("X-Content-Type-Options", "nosniff");
  if (response.status == 405) reply_.set(http::field::allow, "GET, HEAD");
  if (parser_->get().method() != http::verb::head) reply_.body() = {body.data(), body.size()};
  auto done = [this, self = shared_from_this(), kept = response.body](Outcome error, size_t) {
    if (timed_out_) return refusals_.Add("slow", log_);
    if (!error) reply_.keep_alive() ? ReadHead() : Finish();
  };
  tls_ ? http::async_write(*tls_, reply_, std::move(done))
       : http::async_write(socket_, reply_, std::move(done));
}

// Discards what the client still sends, for a moment: closing at once would reset the connection,
// and the reply might be lost.
void Connection::Finish() {
  Allow(Seconds(1));
  auto drain = [this, self = shared_from_this()](Outcome ignored) {
    socket_.shutdown(Socket::shutdown_send, ignored);
    unread_.clear();
    Drain();
  };
  tls_ ? tls_->async_shutdown(std::move(drain)) : drain({});
}

void Connection::Drain() {
  socket_.async_read_some(unread_.prepare(unread_.max_size()),
                          [this, self = shared_from_this()](Outcome error, size_t) {
                            if (!error) Drain();
                          });
}

}  // namespace truestatus::serve
