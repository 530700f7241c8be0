#include "serve/listener.h"

#include <netdb.h>
#include <netinet/in.h>
#include <netinet/tcp.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>

#include <cerrno>
#include <chrono>
#include <filesystem>
#include <memory>
#include <system_error>
#include <thread>

namespace truestatus::serve {
namespace {

constexpr int kStreamSocket = SOCK_STREAM | SOCK_CLOEXEC | SOCK_NONBLOCK;

tl::unexpected<Error> CannotListen(const Address& address, std::string cause) {
  return Fail({ErrorCode::kIo, "cannot listen on " + address.str(), std::move(cause),
               "pick another address with --listen"});
}

std::string LastSystemError() { return std::generic_category().message(errno); }

void SetOption(const Descriptor& socket, int level, int option, int value) {
  setsockopt(socket.get(), level, option, &value, sizeof value);
}

// Only a socket that a dead server left behind may be replaced.
Result<> ClearSocketPath(const Address& address, const sockaddr_un& name) {
  struct stat found {};
  if (lstat(address.path.c_str(), &found) != 0) return {};
  if (!S_ISSOCK(found.st_mode)) return CannotListen(address, "it exists, and is not a socket");
  const Descriptor probe(socket(AF_UNIX, kStreamSocket, 0));
  if (connect(probe.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name) == 0) {
    return CannotListen(address, "another server is listening there");
  }
  if (errno != ECONNREFUSED || unlink(address.path.c_str()) != 0) {
    return CannotListen(address, LastSystemError());
  }
  return {};
}

uint16_t BoundPort(const Descriptor& socket) {
  sockaddr_in6 name{};  // Both families keep the port in the same place.
  socklen_t size = sizeof name;
  getsockname(socket.get(), reinterpret_cast<sockaddr*>(&name), &size);
  return ntohs(name.sin6_port);
}

// Empty, with errno set, if it fails.
Descriptor ListenOn(const addrinfo& candidate) {
  Descriptor opened(socket(candidate.ai_family, kStreamSocket, 0));
  if (!opened) return {};
  SetOption(opened, SOL_SOCKET, SO_REUSEADDR, 1);
  SetOption(opened, IPPROTO_TCP, TCP_NODELAY, 1);
  if (candidate.ai_family == AF_INET6) SetOption(opened, IPPROTO_IPV6, IPV6_V6ONLY, 0);
  if (bind(opened.get(), candidate.ai_addr, candidate.ai_addrlen) != 0) return {};
  return listen(opened.get(), SOMAXCONN) == 0 ? std::move(opened) : Descriptor();
}

}  // namespace

Listener::~Listener() {
  struct stat found {};
  if (inode_ != 0 && lstat(address_.path.c_str(), &found) == 0 && found.st_ino == inode_) {
    unlink(address_.path.c_str());
  }
}

Result<> Listener::Open(const Address& address) {
  address_ = address;
  return address.is_unix() ? OpenUnix() : OpenTcp();
}

Result<> Listener::OpenUnix() {
  sockaddr_un name{.sun_family = AF_UNIX};
  address_.path.copy(name.sun_path, sizeof name.sun_path - 1);
  RETURN_IF_ERROR(ClearSocketPath(address_, name));
  mkdir(std::filesystem::path(address_.path).parent_path().c_str(), S_IRWXU);

  // Nobody can connect before listen(), so the mode is set in time.
  socket_ = Descriptor(socket(AF_UNIX, kStreamSocket, 0));
  struct stat made {};
  if (!socket_ || bind(fd(), reinterpret_cast<const sockaddr*>(&name), sizeof name) != 0 ||
      chmod(name.sun_path, S_IRUSR | S_IWUSR) != 0 || lstat(name.sun_path, &made) != 0 ||
      listen(fd(), SOMAXCONN) != 0) {
    return CannotListen(address_, LastSystemError());
  }
  inode_ = made.st_ino;
  return {};
}

Result<> Listener::OpenTcp() {
  // "::" takes both families, but a kernel may lack IPv6.
  const std::vector<std::string> hosts = address_.host.empty()
                                             ? std::vector<std::string>{"::", "0.0.0.0"}
                                             : std::vector<std::string>{address_.host};
  std::string cause;
  for (const std::string& host : hosts) {
    const addrinfo hints{.ai_flags = AI_NUMERICSERV, .ai_socktype = SOCK_STREAM};
    addrinfo* found = nullptr;
    const int failure =
        getaddrinfo(host.c_str(), std::to_string(address_.port).c_str(), &hints, &found);
    if (failure != 0) cause = gai_strerror(failure);
    const std::unique_ptr<addrinfo, decltype(&freeaddrinfo)> owner(found, freeaddrinfo);
    for (const addrinfo* candidate = found; candidate != nullptr; candidate = candidate->ai_next) {
      socket_ = ListenOn(*candidate);
      if (socket_) {
        address_.port = BoundPort(socket_);
        return {};
      }
      cause = LastSystemError();
    }
  }
  return CannotListen(address_, cause);
}

Descriptor Listener::Accept() const {
  Descriptor client(accept4(fd(), nullptr, nullptr, SOCK_CLOEXEC | SOCK_NONBLOCK));
  // With no descriptor to spare the client stays in the queue, and polling would spin.
  if (!client && (errno == EMFILE || errno == ENFILE)) {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
  }
  return client;
}

}  // namespace truestatus::serve
