#include "serve/connection.h"

#include <boost/asio/executor_work_guard.hpp>
#include <boost/asio/post.hpp>
#include <boost/beast/http/read.hpp>
#include <boost/beast/http/write.hpp>
#include <system_error>

#include "base/text.h"

namespace truestatus::serve {
namespace {

std::string BearerToken(std::string_view authorization) {
  constexpr std::string_view kScheme = "bearer ";
  if (!Lowercase(authorization).starts_with(kScheme)) return "";
  return std::string(Trim(authorization.substr(kScheme.size())));
}

}  // namespace

Connection::Connection(Socket socket, const ServerOptions& options, Refusals& refusals, Log& log)
    : options_(options),
      refusals_(refusals),
      log_(log),
      socket_(std::move(socket)),
      unread_(options.limits.head_bytes) {}

void Connection::Start(Session session) {
  if (!session) return ReadHead();
  Allow(options_.limits.read_time);
  tls_.emplace(socket_, session.release());
  tls_->async_handshake(asio::ssl::stream_base::server,
                        [this, self = shared_from_this()](Outcome error) {
                          error ? refusals_.Add(Refusal::kHandshake, log_) : ReadHead();
                        });
}

void Connection::Close() {
  Outcome ignored;
  socket_.close(ignored);
}

void Connection::Allow(Duration time) {
  waiting_since_ = Clock::now();
  deadline_.expires_after(time);
  deadline_.async_wait([this, alive = weak_from_this()](Outcome) {
    if (alive.expired() || deadline_.expiry() > Clock::now()) return;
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
  if (timed_out_) return refusals_.Add(Refusal::kSlow, log_);
  if (!socket_.is_open()) return;
  // The parser applies its limit to the request line and to the headers apart.
  if (error == http::error::header_limit || error == http::error::buffer_overflow ||
      size > options_.limits.head_bytes) {
    return Refuse(Refusal::kOversized, 431, "the request is too large\n");
  }
  if (error && error != http::error::body_limit) {
    return Refuse(Refusal::kMalformed, 400, "that is not an HTTP request\n");
  }
  const auto& head = parser_->get();
  if (!parser_->is_done() || head.count(http::field::transfer_encoding) > 0) {
    return Refuse(Refusal::kOversized, 413, "a request here has no body\n");
  }
  if (head.method() != http::verb::get && head.method() != http::verb::head) {
    return Refuse(Refusal::kMalformed, 405, "only GET and HEAD are served\n");
  }
  Handle();
}

void Connection::Refuse(Refusal why, int status, std::string text) {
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
  refusals_.Add(Refusal::kBusy, log_);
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
    if (timed_out_) return refusals_.Add(Refusal::kSlow, log_);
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
