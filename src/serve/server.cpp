#include "serve/server.h"

#include <fcntl.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <thread>

#include "serve/connection.h"
#include "serve/listener.h"

namespace truestatus::serve {
namespace {

// Asio would leave it open in a credential plugin that we start.
void CloseOnExec(int socket) { fcntl(socket, F_SETFD, FD_CLOEXEC); }

// One thread does all the waiting for clients.
class Acceptor : public Server {
 public:
  Acceptor(ServerOptions options, Refusals& refusals, Log& log)
      : options_(std::move(options)), refusals_(refusals), log_(log) {}

  // The thread then ends, once the handlers that are at work have.
  ~Acceptor() override {
    asio::post(io_, [this] {
      for (Listener& listener : listeners_) listener.acceptor.close();
      for (const auto& client : Clients()) client->Close();
    });
  }

  Result<> Listen() {
    if (options_.tls) RETURN_IF_ERROR(tls_.emplace(*options_.tls).Load());
    for (const Address& address : options_.addresses) {
      RETURN_IF_ERROR(listeners_.emplace_back(io_.get_executor(), address).Open());
    }
    for (Listener& listener : listeners_) {
      CloseOnExec(listener.acceptor.native_handle());
      log_.Info("listening", {{"address", listener.address.str()}});
      Accept(listener);
    }
    thread_ = std::jthread([this] { io_.run(); });
    return {};
  }

 private:
  void Accept(Listener& listener) {
    listener.acceptor.async_accept([this, &listener](auto error, Socket socket) {
      if (!listener.acceptor.is_open()) return;
      if (!error) {
        Admit(std::move(socket), tls_ && !listener.address.is_unix() ? &*tls_ : nullptr);
        return Accept(listener);
      }
      // With no descriptor to spare the client stays in the queue, and accepting would spin.
      const auto pause = std::make_shared<Timer>(io_.get_executor(), Duration(50));
      pause->async_wait([this, &listener, pause](auto) { Accept(listener); });
    });
  }

  void Admit(Socket socket, Tls* tls) {
    CloseOnExec(socket.native_handle());
    // Slow clients make way for new ones, so that they cannot take every place.
    if (const auto clients = Clients(); clients.size() >= options_.limits.connections) {
      refusals_.Add("busy", log_);
      const auto longest = std::ranges::min_element(clients, {}, &Connection::waiting_since);
      if (longest == clients.end() || (*longest)->waiting_since() == Connection::kNotWaiting)
        return;
      (*longest)->Close();
      clients_.erase(clients_.begin() + (longest - clients.begin()));
    }
    const auto client = std::make_shared<Connection>(std::move(socket), options_, refusals_, log_);
    clients_.push_back(client);
    client->Start(tls);
  }

  std::vector<std::shared_ptr<Connection>> Clients() {
    std::erase_if(clients_, [](const auto& client) { return client.expired(); });
    return {clients_.begin(), clients_.end()};
  }

  const ServerOptions options_;
  Refusals& refusals_;
  Log& log_;
  std::optional<Tls> tls_;
  asio::io_context io_;
  std::list<Listener> listeners_;
  std::vector<std::weak_ptr<Connection>> clients_;
  std::jthread thread_;  // Last, so that it is joined before the rest goes.
};

}  // namespace

Result<std::unique_ptr<Server>> Server::Start(ServerOptions options, Refusals& refusals, Log& log) {
  // A server outlives the reader of its log.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  auto acceptor = std::make_unique<Acceptor>(std::move(options), refusals, log);
  RETURN_IF_ERROR(acceptor->Listen());
  return std::unique_ptr<Server>(std::move(acceptor));
}

}  // namespace truestatus::serve
