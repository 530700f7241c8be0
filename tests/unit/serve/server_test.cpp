#include "serve/server.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <poll.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

#include <array>
#include <filesystem>
#include <fstream>
#include <latch>

namespace truestatus::serve {
namespace {

using ::testing::EndsWith;
using ::testing::HasSubstr;
using ::testing::StartsWith;

constexpr size_t kLarge = size_t{4} << 20U;  // More than a socket holds.

class Descriptor {
 public:
  explicit Descriptor(int fd) : fd_(fd) {}
  Descriptor(Descriptor&& other) noexcept : fd_(std::exchange(other.fd_, -1)) {}
  ~Descriptor() {
    if (fd_ >= 0) close(fd_);
  }

  int get() const { return fd_; }

 private:
  int fd_;
};

class ServerTest : public ::testing::Test {
 protected:
  ServerTest() { path_ = std::string(mkdtemp(folder_.data())) + "/socket"; }
  ~ServerTest() override { std::filesystem::remove_all(folder_); }

  Result<std::unique_ptr<Server>> Start(Limits limits = {}) {
    const Routes routes = {
        {"/hello", [](const Request& request) { return Reply(200, "hi " + request.bearer_token); }},
        {"/below/", [](const Request& request) { return Reply(200, request.path); }},
        {"/query",
         [](const Request& request) {
           std::string pairs;
           for (const auto& [name, value] : request.query) pairs += "(" + name + "|" + value + ")";
           return Reply(200, pairs);
         }},
        {"/large", [](const Request&) { return Reply(200, std::string(kLarge, 'x') + "end"); }},
        {"/waits",
         [this](const Request&) {
           entered_.count_down();
           released_.wait();
           return Reply(200, "at last");
         }},
        {"/throws", [](const Request&) -> Response { throw std::runtime_error("no"); }}};
    return Server::Start({{Address{.path = path_}}, std::nullopt, routes, limits}, refusals_, log_);
  }

  sockaddr_un Name() const {
    sockaddr_un name{.sun_family = AF_UNIX};
    path_.copy(name.sun_path, sizeof name.sun_path - 1);
    return name;
  }

  Descriptor Send(std::string_view bytes) const {
    Descriptor client(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_un name = Name();
    EXPECT_EQ(connect(client.get(), reinterpret_cast<const sockaddr*>(&name), sizeof name), 0);
    send(client.get(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    return client;
  }

  static std::string ReadToEnd(const Descriptor& client) {
    std::string reply;
    std::array<char, 1024> chunk{};
    for (ssize_t size = 0; (size = read(client.get(), chunk.data(), chunk.size())) > 0;) {
      reply.append(chunk.data(), static_cast<size_t>(size));
    }
    return reply;
  }

  std::string Ask(std::string_view bytes) const {
    const Descriptor client = Send(bytes);
    shutdown(client.get(), SHUT_WR);
    return ReadToEnd(client);
  }

  int64_t Refused(std::string_view reason) { return refusals_.counter.Add(reason, 0); }

  std::string folder_ = ::testing::TempDir() + "serve-XXXXXX";
  std::string path_;
  std::latch entered_{1};
  std::latch released_{1};
  Refusals refusals_;
  Log log_{[](const std::string&) {}};
};

TEST_F(ServerTest, AnswersOrRefusesEachRequest) {
  const auto server = Start();
  ASSERT_TRUE(server);
  std::string many_headers;
  for (int count = 0; count < 5000; ++count) many_headers += "A: b\r\n";
  // Neither its line nor its header is too long alone.
  const auto head_of = [](size_t size) {
    std::string head = "GET /below/" + std::string(size / 2, 'a') + " HTTP/1.1\r\nA: ";
    return head.append(size - head.size() - 4, 'b') + "\r\n\r\n";
  };
  const struct {
    std::string_view name;
    std::string request;
    std::string status;
    std::string ending;
  } cases[] = {
      {"a route", "GET /hello HTTP/1.0\r\n\r\n", "200", "hi "},
      {"a token", "GET /hello HTTP/1.1\r\nauthorization: BEARER t\r\n\r\n", "200", "hi t"},
      {"a path below a route", "GET /below/a%3Ab?c HTTP/1.1\r\n\r\n", "200", "/below/a:b"},
      {"a query", "GET /query?b=1%2C2+3&a&&b=%26= HTTP/1.1\r\n\r\n", "200", "(a|)(b|1,2 3)(b|&=)"},
      {"an IPv6 address", "GET /below/[::1]:1/a+b% HTTP/1.1\r\n\r\n", "200", "/[::1]:1/a+b%"},
      {"a large reply", "GET /large HTTP/1.1\r\n\r\n", "200", "xend"},
      {"an empty body", "GET /hello HTTP/1.1\r\nContent-Length: 0\r\n\r\n", "200", "hi "},
      {"a head at the limit", head_of(Limits().head_bytes), "200", "aa"},
      {"a head one byte over it", head_of(Limits().head_bytes + 1), "431", ""},
      {"a small body", "GET /hello HTTP/1.1\r\nContent-Length: 2\r\n\r\nhi", "413", "no body\n"},
      {"a coded body", "GET /hello HTTP/1.1\r\nTransfer-Encoding: gzip\r\n\r\n", "413", ""},
      {"half a request", "GET /hello HTTP/1.1\r\n", "400", ""},
      {"two requests", "GET /below/1 HTTP/1.1\r\n\r\nGET /below/2 HTTP/1.1\r\n\r\n", "200", "/2"},
      {"HEAD has no body", "HEAD /hello HTTP/1.1\r\n\r\n", "200", "\r\n\r\n"},
      {"ranges are ignored", "GET /hello HTTP/1.1\r\nRange: bytes=0-0,9-99\r\n\r\n", "200", "hi "},
      {"no route", "GET /hello/more HTTP/1.1\r\n\r\n", "404", ""},
      {"another method", "DELETE /hello HTTP/1.1\r\n\r\n", "405", ""},
      {"a body", "POST /hello HTTP/1.1\r\nContent-Length: 99999999999\r\n\r\n", "413", ""},
      {"chunks", "GET /hello HTTP/1.1\r\nTransfer-Encoding: chunked\r\n\r\n", "413", ""},
      {"a line with no end", "GET /" + std::string(100000, 'a'), "431", ""},
      {"too many headers", "GET /hello HTTP/1.1\r\n" + many_headers + "\r\n", "431", ""},
      {"not HTTP", "\x01\x02\r\n\r\n", "400", ""},
      {"a handler that throws", "GET /throws HTTP/1.1\r\n\r\n", "500", ""},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(want.name);
    const std::string reply = Ask(want.request);
    EXPECT_THAT(reply, StartsWith("HTTP/1.1 " + want.status));
    EXPECT_THAT(reply, EndsWith(want.ending));
  }
  EXPECT_EQ(Refused("oversized"), 7);
  EXPECT_EQ(Refused("malformed"), 3);
}

TEST_F(ServerTest, StalledClientsMakeWayForANewOne) {
  const auto server = Start({.connections = 2, .read_time = std::chrono::hours(1)});
  const std::array stalled{Send("GET /"), Send("GET /")};
  EXPECT_THAT(Ask("GET /hello HTTP/1.0\r\n\r\n"), EndsWith("hi "));
  EXPECT_EQ(Refused("busy"), 1);
}

TEST_F(ServerTest, AHandlerThatWaitsHoldsUpNoOtherAndKeepsItsPlace) {
  const auto server = Start({.connections = 2, .read_time = std::chrono::hours(1)});
  const Descriptor patient = Send("GET /waits HTTP/1.0\r\n\r\n");
  entered_.wait();
  const Descriptor stalled = Send("GET /");
  EXPECT_THAT(Ask("GET /hello HTTP/1.0\r\n\r\n"), EndsWith("hi "));
  EXPECT_EQ(ReadToEnd(stalled), "");
  released_.count_down();
  EXPECT_THAT(ReadToEnd(patient), EndsWith("at last"));
}

TEST_F(ServerTest, TurnsANewClientAwayWhileEveryPlaceIsBeingAnswered) {
  const auto server = Start({.connections = 1});
  const Descriptor patient = Send("GET /waits HTTP/1.0\r\n\r\n");
  entered_.wait();
  EXPECT_EQ(Ask("GET /hello HTTP/1.0\r\n\r\n"), "");
  EXPECT_EQ(Refused("busy"), 1);
  released_.count_down();
}

TEST_F(ServerTest, DropsAClientThatDoesNotTakeItsReply) {
  auto server = Start({.write_time = Duration(1)});
  const Descriptor client = Send("GET /large HTTP/1.1\r\n\r\n");
  pollfd hung_up{client.get(), POLLRDHUP, 0};
  ASSERT_EQ(poll(&hung_up, 1, -1), 1);
  EXPECT_LT(ReadToEnd(client).size(), kLarge);
  server->reset();
  EXPECT_EQ(Refused("slow"), 1);
}

TEST_F(ServerTest, DropsARequestThatNeverEnds) {
  const auto server = Start({.read_time = Duration(1)});
  EXPECT_EQ(ReadToEnd(Send("GET /hello HTTP/1.1\r\n")), "");
}

TEST_F(ServerTest, TheSocketIsItsOwnersAloneAndGoesWithTheServer) {
  using std::filesystem::perms;
  {
    const auto server = Start();
    EXPECT_EQ(std::filesystem::status(path_).permissions(), perms::owner_read | perms::owner_write);
    EXPECT_THAT(Start().error().cause, HasSubstr("another server"));
    EXPECT_TRUE(std::filesystem::exists(path_));
  }
  EXPECT_FALSE(std::filesystem::exists(path_));
}

TEST_F(ServerTest, ReplacesADeadSocket) {
  const sockaddr_un name = Name();
  ASSERT_EQ(bind(Descriptor(socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0)).get(),
                 reinterpret_cast<const sockaddr*>(&name), sizeof name),
            0);
  EXPECT_TRUE(Start());
}

TEST_F(ServerTest, LeavesAnyOtherFileAlone) {
  std::ofstream(path_) << "precious";
  EXPECT_THAT(Start().error().cause, HasSubstr("not a socket"));
  EXPECT_EQ(std::filesystem::file_size(path_), 8);
}

TEST_F(ServerTest, LogsThePortThatWasChosen) {
  std::string logged;
  Log log([&](const std::string& line) { logged += line; });
  const auto server = Server::Start({{Address{.host = "127.0.0.1"}}}, refusals_, log);
  ASSERT_TRUE(server);
  EXPECT_THAT(logged, ::testing::ContainsRegex(R"("listening","address":"127.0.0.1:[1-9])"));
}

TEST(ParseAddressTest, ReadsEachFormAndRefusesTheRest) {
  for (const std::string text : {"unix:/run/a", "localhost:80", "[::1]:0", ":65535"}) {
    EXPECT_EQ(ParseAddress(text).value().str(), text);
  }
  EXPECT_EQ(ParseAddress("unix:///run/a").value().path, "/run/a");
  for (const std::string text : {"", "80", "a:", "a:65536", "a:-1", "unix:", "http://a:80"}) {
    EXPECT_FALSE(ParseAddress(text)) << text;
  }
  EXPECT_FALSE(ParseAddress("unix:" + std::string(108, 'a')));
}

}  // namespace
}  // namespace truestatus::serve
