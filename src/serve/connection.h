#pragma once

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/span_body.hpp>
#include <memory>
#include <optional>
#include <thread>

#include "base/clock.h"
#include "serve/listener.h"
#include "serve/server.h"

// For this layer's source files only: it brings in Boost.
namespace truestatus::serve {

namespace http = boost::beast::http;
using Timer = asio::steady_timer::rebind_executor<Executor>::other;

// Answers one client's requests, until it leaves or breaks a limit. It lives as long as a step of
// it is pending, and is used only on the server's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  static constexpr Instant kNotWaiting = Instant::max();

  Connection(Socket socket, const ServerOptions& options, Refusals& refusals, Log& log)
      : options_(options), refusals_(refusals), log_(log), socket_(std::move(socket)) {}

  // With no `tls` it speaks plain HTTP.
  void Start(Tls* tls);
  void Close();
  // Since when it is the client that takes time, and not we.
  Instant waiting_since() const { return waiting_since_; }

 private:
  using Outcome = boost::system::error_code;

  // For all that follows together, so that a trickle of bytes does not prolong it.
  void Allow(Duration time);
  void ReadHead();
  void OnHead(Outcome error, size_t size);
  void Refuse(std::string_view why, int status, std::string text);
  void Handle();
  void Send(Response response, bool keep_alive);
  void Finish();
  void Drain();

  const ServerOptions& options_;
  Refusals& refusals_;
  Log& log_;
  Socket socket_;
  std::optional<asio::ssl::stream<Socket&>> tls_;
  Timer deadline_{socket_.get_executor()};
  bool timed_out_ = false;
  Instant waiting_since_;
  boost::beast::flat_buffer unread_{options_.limits.head_bytes};
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::span_body<const char>> reply_;
  std::jthread handler_;
};

}  // namespace truestatus::serve
