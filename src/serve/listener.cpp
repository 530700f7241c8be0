#include "serve/listener.h"

#include <sys/stat.h>

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/ip/v6_only.hpp>
#include <boost/asio/local/stream_protocol.hpp>
#include <cstring>
#include <filesystem>

namespace truestatus::serve {
namespace {

using asio::ip::tcp;
using boost::system::error_code;
using boost::system::system_error;

tl::unexpected<Error> CannotListen(const Address& address, std::string cause) {
  return Fail({ErrorCode::kIo, "cannot listen on " + address.str(), std::move(cause),
               "pick another address with --listen"});
}

tcp::endpoint AsTcp(const Protocol::endpoint& end) {
  tcp::endpoint copy;
  std::memcpy(copy.data(), end.data(), std::min(end.size(), copy.capacity()));
  return copy;
}

bool IsLoopback(const Protocol::endpoint& end) {
  if (end.protocol().family() == AF_UNIX) return true;
  const asio::ip::address address = AsTcp(end).address();
  if (address.is_v4() || !address.to_v6().is_v4_mapped()) return address.is_loopback();
  return make_address_v4(asio::ip::v4_mapped, address.to_v6()).is_loopback();
}

}  // namespace

Listener::~Listener() {
  struct stat found {};
  if (inode_ != 0 && lstat(address.path.c_str(), &found) == 0 && found.st_ino == inode_) {
    unlink(address.path.c_str());
  }
}

Result<> Listener::Open() try {
  if (address.is_unix()) return OpenUnix();
  OpenTcp();
  return {};
} catch (const system_error& failure) {
  return CannotListen(address, failure.code().message());
}

Result<> Listener::OpenUnix() {
  const Protocol::endpoint name = asio::local::stream_protocol::endpoint(address.path);
  const char* const path = address.path.c_str();
  struct stat file {};
  // Only a socket that a dead server left behind may be replaced.
  if (lstat(path, &file) == 0) {
    if (!S_ISSOCK(file.st_mode)) return CannotListen(address, "it exists, and is not a socket");
    Socket probe(acceptor.get_executor(), name.protocol());
    probe.non_blocking(true);
    error_code error;
    probe.connect(name, error);
    if (!error) return CannotListen(address, "another server is listening there");
    if (error != asio::error::connection_refused) return CannotListen(address, error.message());
    unlink(path);
  }
  mkdir(std::filesystem::path(path).parent_path().c_str(), S_IRWXU);
  acceptor.open(name.protocol());
  acceptor.bind(name);
  // Nobody can connect before listen(), so the mode is set in time.
  if (chmod(path, S_IRUSR | S_IWUSR) != 0 || lstat(path, &file) != 0) {
    return CannotListen(address, std::generic_category().message(errno));
  }
  inode_ = file.st_ino;
  acceptor.listen();
  return {};
}

void Listener::OpenTcp() {
  // "::" takes both families, but a kernel may lack IPv6.
  std::vector<tcp::endpoint> ends{{tcp::v6(), address.port}, {tcp::v4(), address.port}};
  if (!address.host.empty()) {
    const auto found =
        tcp::resolver(acceptor.get_executor())
            .resolve(address.host, std::to_string(address.port), tcp::resolver::numeric_service);
    ends.assign(found.begin(), found.end());
  }
  for (const tcp::endpoint& end : ends) {
    try {
      acceptor.open(end.protocol());
      acceptor.set_option(tcp::socket::reuse_address(true));
      acceptor.set_option(tcp::no_delay(true));
      if (end.address().is_v6()) acceptor.set_option(asio::ip::v6_only(false));
      acceptor.bind(end);
      acceptor.listen();
      address.port = AsTcp(acceptor.local_endpoint()).port();
      return;
    } catch (const system_error&) {
      if (&end == &ends.back()) throw;
      acceptor.close();
    }
  }
}

// A service mesh's sidecar calls from a loopback address for anyone, but it calls the pod's own.
bool OnLoopback(const Socket& socket) try {
  return IsLoopback(socket.local_endpoint()) && IsLoopback(socket.remote_endpoint());
} catch (const system_error&) {
  return false;
}

}  // namespace truestatus::serve
