#include "serve/server.h"

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/socket.h>

#include <algorithm>
#include <csignal>
#include <list>
#include <system_error>
#include <thread>

#include "serve/connection.h"
#include "serve/listener.h"

namespace truestatus::serve {

// Gives each connection a thread. httplib's own loop would queue connections without bound, behind
// clients that may take for ever.
class Server::Acceptor {
 public:
  Acceptor(ServerOptions options, std::list<Listener> listeners, std::unique_ptr<Tls> tls,
           Refusals& refusals, Log& log)
      : options_(std::move(options)),
        listeners_(std::move(listeners)),
        tls_(std::move(tls)),
        refusals_(refusals),
        log_(log),
        thread_([this] { Run(); }) {}

  ~Acceptor() {
    stopping_ = true;
    Wake();
    thread_.join();
    for (Client& client : clients_) client.connection->Interrupt();
  }

  const std::list<Listener>& listeners() const { return listeners_; }

 private:
  struct Client {
    std::unique_ptr<Connection> connection;
    std::atomic<bool> done = false;
    std::jthread thread;  // Last, so that it is joined before the rest goes.
  };

  void Wake() const { eventfd_write(wake_.get(), 1); }

  void Run() {
    while (!stopping_) {
      std::vector<pollfd> watched;
      for (const Listener& listener : listeners_) watched.push_back({listener.fd(), POLLIN, 0});
      watched.push_back({wake_.get(), POLLIN, 0});
      poll(watched.data(), watched.size(), -1);
      eventfd_t wakes = 0;
      eventfd_read(wake_.get(), &wakes);
      clients_.remove_if([](const Client& client) { return client.done.load(); });
      for (const Listener& listener : listeners_) Accept(listener);
    }
  }

  void Accept(const Listener& listener) {
    Descriptor socket = listener.Accept();
    if (!socket) return;
    if (clients_.size() >= options_.limits.connections && !DropLongestWaiting()) {
      refusals_.Add(Refusal::kBusy, log_);
      return;
    }
    const bool secure = tls_ != nullptr && !listener.address().is_unix();
    Client& client = clients_.emplace_back();
    client.connection = std::make_unique<Connection>(std::move(socket),
                                                     secure ? tls_->NewSession(log_) : Session());
    try {
      client.thread = std::jthread([this, &client] {
        Converse(*client.connection, options_.routes, options_.limits, refusals_, log_);
        client.done = true;
        Wake();
      });
    } catch (const std::system_error&) {
      clients_.pop_back();
      refusals_.Add(Refusal::kBusy, log_);
    }
  }

  // Slow clients make way for new ones, so that they cannot take every place.
  bool DropLongestWaiting() {
    const auto since = [](const Client& client) { return client.connection->waiting_since(); };
    const auto longest = std::ranges::min_element(clients_, {}, since);
    if (longest == clients_.end() || since(*longest) == Connection::kNotWaiting) return false;
    longest->connection->Interrupt();
    clients_.erase(longest);
    refusals_.Add(Refusal::kBusy, log_);
    return true;
  }

  const ServerOptions options_;
  const std::list<Listener> listeners_;
  const std::unique_ptr<Tls> tls_;
  Refusals& refusals_;
  Log& log_;
  const Descriptor wake_{eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK)};
  std::atomic<bool> stopping_ = false;
  std::list<Client> clients_;
  std::thread thread_;
};

Result<std::unique_ptr<Server>> Server::Start(ServerOptions options, Refusals& refusals, Log& log) {
  // OpenSSL writes with write(), which raises it when a client has gone.
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));

  std::unique_ptr<Tls> tls;
  if (options.tls) {
    tls = std::make_unique<Tls>(*options.tls);
    RETURN_IF_ERROR(tls->Load());
  }
  std::list<Listener> listeners;
  for (const Address& address : options.addresses) {
    RETURN_IF_ERROR(listeners.emplace_back().Open(address));
  }
  for (const Listener& listener : listeners) {
    log.Info("listening", {{"address", listener.address().str()}});
  }
  return std::unique_ptr<Server>(new Server(std::make_unique<Acceptor>(
      std::move(options), std::move(listeners), std::move(tls), refusals, log)));
}

Server::Server(std::unique_ptr<Acceptor> acceptor) : acceptor_(std::move(acceptor)) {}
Server::~Server() = default;

std::vector<Address> Server::addresses() const {
  std::vector<Address> addresses;
  for (const Listener& listener : acceptor_->listeners()) addresses.push_back(listener.address());
  return addresses;
}

}  // namespace truestatus::serve
