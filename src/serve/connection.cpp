#include "serve/connection.h"

#include <netinet/in.h>
#include <openssl/err.h>
#include <openssl/ssl.h>
#include <poll.h>
#include <sys/socket.h>

#include <algorithm>
#include <array>
#include <cerrno>

namespace truestatus::serve {
namespace {

// `ask` is getsockname or getpeername.
bool EndIsLoopback(int socket, decltype(&getsockname) ask) {
  sockaddr_storage end{};
  socklen_t size = sizeof end;
  if (ask(socket, reinterpret_cast<sockaddr*>(&end), &size) != 0) return false;
  if (end.ss_family == AF_INET) {
    const in_addr_t address = ntohl(reinterpret_cast<const sockaddr_in&>(end).sin_addr.s_addr);
    return address >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
  }
  if (end.ss_family == AF_INET6) {
    const in6_addr& address = reinterpret_cast<const sockaddr_in6&>(end).sin6_addr;
    return IN6_IS_ADDR_LOOPBACK(&address) ||
           (IN6_IS_ADDR_V4MAPPED(&address) && address.s6_addr[12] == IN_LOOPBACKNET);
  }
  return end.ss_family == AF_UNIX;
}

}  // namespace

Connection::Connection(Descriptor socket, Session session)
    : socket_(std::move(socket)), session_(std::move(session)) {}

void Connection::Allow(Duration time) {
  waiting_since_ = Clock::now();
  deadline_ = Clock::now() + time;
}

template <typename Attempt>
size_t Connection::Persist(int16_t events, Attempt attempt) {
  while (!timed_out()) {
    ERR_clear_error();
    const ssize_t result = attempt();
    if (result > 0) return static_cast<size_t>(result);
    if (session_) {
      const int error = SSL_get_error(session_->get(), static_cast<int>(result));
      if (error != SSL_ERROR_WANT_READ && error != SSL_ERROR_WANT_WRITE) return 0;
      events = error == SSL_ERROR_WANT_READ ? POLLIN : POLLOUT;
    } else if (result == 0 || (errno != EAGAIN && errno != EINTR)) {
      return 0;
    }
    pollfd watched{socket_.get(), events, 0};
    const auto left = std::chrono::ceil<Duration>(deadline_ - Clock::now());
    poll(&watched, 1, static_cast<int>(std::max<int64_t>(left.count(), 0)));
  }
  return 0;
}

bool Connection::Handshake() {
  if (!session_) return true;
  SSL* tls = session_->get();
  return tls != nullptr && SSL_set_fd(tls, socket_.get()) == 1 &&
         Persist(POLLIN, [&] { return SSL_accept(tls); }) > 0;
}

bool Connection::Read(std::string& buffer) {
  constexpr int kChunk = 4096;
  std::array<char, kChunk> chunk{};
  const size_t size = Persist(POLLIN, [&]() -> ssize_t {
    return session_ ? SSL_read(session_->get(), chunk.data(), kChunk)
                    : recv(socket_.get(), chunk.data(), kChunk, 0);
  });
  buffer.append(chunk.data(), size);
  return size > 0;
}

bool Connection::Write(std::string_view bytes) {
  constexpr size_t kMostAtOnce = size_t{1} << 20U;
  while (!bytes.empty()) {
    const size_t size = std::min(bytes.size(), kMostAtOnce);
    const size_t written = Persist(POLLOUT, [&]() -> ssize_t {
      return session_ ? SSL_write(session_->get(), bytes.data(), static_cast<int>(size))
                      : send(socket_.get(), bytes.data(), size, MSG_NOSIGNAL);
    });
    if (written == 0) return false;
    bytes.remove_prefix(written);
  }
  return true;
}

void Connection::Finish() {
  if (session_) SSL_shutdown(session_->get());
  session_.reset();
  shutdown(socket_.get(), SHUT_WR);
  Allow(std::chrono::seconds(1));
  for (std::string discarded; Read(discarded);) discarded.clear();
}

std::optional<Identity> Connection::client() const {
  return session_ ? VerifiedClient(**session_) : std::nullopt;
}

// A service mesh's sidecar calls from a loopback address for anyone, but it calls the pod's own.
bool Connection::on_loopback() const {
  return EndIsLoopback(socket_.get(), getsockname) && EndIsLoopback(socket_.get(), getpeername);
}

void Connection::Interrupt() { shutdown(socket_.get(), SHUT_RDWR); }

}  // namespace truestatus::serve
