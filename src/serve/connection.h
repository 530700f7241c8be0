#pragma once

#include <boost/asio/ssl/stream.hpp>
#include <boost/asio/steady_timer.hpp>
#include <boost/beast/core/flat_buffer.hpp>
#include <boost/beast/http/empty_body.hpp>
#include <boost/beast/http/parser.hpp>
#include <boost/beast/http/span_body.hpp>
#include <chrono>
#include <memory>
#include <optional>
#include <thread>

#include "serve/listener.h"
#include "serve/server.h"

// For this layer's source files only: it brings in Boost.
namespace truestatus::serve {

namespace http = boost::beast::http;

// Answers one client's requests, until it leaves or breaks a limit. It lives as long as a step of
// it is pending, and is used only on the server's thread.
class Connection : public std::enable_shared_from_this<Connection> {
 public:
  using Clock = std::chrono::steady_clock;
  using Timer = asio::basic_waitable_timer<Clock, asio::wait_traits<Clock>, Executor>;
  static constexpr Clock::time_point kNotWaiting = Clock::time_point::max();

  Connection(Socket socket, const ServerOptions& options, Refusals& refusals, Log& log);

  // With no session it speaks plain HTTP.
  void Start(Session session);
  void Close();
  // Since when it is the client that takes time, and not we.
  Clock::time_point waiting_since() const { return waiting_since_; }

 private:
  using Outcome = boost::system::error_code;

  // For all that follows together, so that a trickle of bytes does not prolong it.
  void Allow(Duration time);
  void ReadHead();
  void OnHead(Outcome error, size_t size);
  void Refuse(Refusal why, int status, std::string text);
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
  Clock::time_point waiting_since_;
  boost::beast::flat_buffer unread_;
  std::optional<http::request_parser<http::empty_body>> parser_;
  http::response<http::span_body<const char>> reply_;
  std::jthread handler_;
};

}  // namespace truestatus::serve
