#include <fcntl.h>
#include <fmt/core.h>
#include <poll.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <csignal>
#include <system_error>

#include "base/json.h"
#include "base/platform.h"
#include "base/text.h"
#include "kube/credentials.h"

namespace truestatus::kube {
namespace {

Error PluginError(const ExecPlugin& plugin, std::string cause, std::string next_step) {
  return {.code = ErrorCode::kUnauthorized,
          .what = fmt::format("cannot get a credential from the plugin '{}'", plugin.command),
          .cause = std::move(cause),
          .next_step = std::move(next_step)};
}

std::vector<std::string> PluginEnvironment(const ExecPlugin& plugin, bool interactive) {
  Json input = {{"apiVersion", plugin.api_version}, {"kind", "ExecCredential"}};
  input["spec"]["interactive"] = interactive;
  if (auto cluster = ParseJson(plugin.cluster_json)) input["spec"]["cluster"] = std::move(*cluster);

  std::map<std::string, std::string> variables = Environment::OfProcess().variables;
  for (const auto& [name, value] : plugin.env) variables[name] = value;
  variables["KUBERNETES_EXEC_INFO"] = DumpJson(input);
  std::vector<std::string> entries;
  for (const auto& [name, value] : variables) entries.push_back(fmt::format("{}={}", name, value));
  return entries;
}

std::vector<char*> NullTerminated(std::vector<std::string>& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

// A running plugin. It is killed if it is dropped before it ends.
class PluginProcess {
 public:
  PluginProcess() = default;
  PluginProcess(const PluginProcess&) = delete;
  PluginProcess& operator=(const PluginProcess&) = delete;
  ~PluginProcess() {
    if (output_ >= 0) close(output_);
    if (pid_ <= 0) return;
    kill(pid_, SIGKILL);
    waitpid(pid_, nullptr, 0);
  }

  // Returns 0, or an errno.
  int Start(const ExecPlugin& plugin, bool interactive) {
    std::array<int, 2> ends{};
    if (const int failure = OpenPipe(ends); failure != 0) return failure;
    output_ = ends[0];
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_adddup2(&files, ends[1], STDOUT_FILENO);
    if (!interactive)
      posix_spawn_file_actions_addopen(&files, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
    // The servers block and ignore signals that a plugin must still get.
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    sigset_t signals;
    sigemptyset(&signals);
    posix_spawnattr_setsigmask(&attributes, &signals);
    sigaddset(&signals, SIGPIPE);
    posix_spawnattr_setsigdefault(&attributes, &signals);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    std::vector<std::string> words = plugin.args;
    words.insert(words.begin(), plugin.command);
    std::vector<std::string> variables = PluginEnvironment(plugin, interactive);
    pid_t pid = 0;
    const int failure =
        posix_spawnp(&pid, plugin.command.c_str(), &files, &attributes,
                     NullTerminated(words).data(), NullTerminated(variables).data());
    if (failure == 0) pid_ = pid;
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&files);
    close(ends[1]);
    return failure;
  }

  // Waits a moment for output. Returns the wait status once the plugin has ended and all is read.
  std::optional<int> Step(std::string& output) {
    if (pid_ > 0 && waitpid(pid_, &status_, WNOHANG) != 0) pid_ = 0;
    // It does not wait for the pipe to close: a browser that the plugin opened may hold it.
    const int patience_ms = pid_ == 0 ? 0 : 10;
    pollfd readable{.fd = output_, .events = POLLIN};
    if (poll(&readable, 1, patience_ms) <= 0)
      return pid_ == 0 ? std::optional(status_) : std::nullopt;
    std::array<char, 4096> buffer{};
    const ssize_t size = read(output_, buffer.data(), buffer.size());
    if (size > 0) {
      output.append(buffer.data(), static_cast<size_t>(size));
    } else if (size == 0 || errno != EINTR) {
      close(std::exchange(output_, -1));
    }
    return std::nullopt;
  }

 private:
  pid_t pid_ = 0;
  int output_ = -1;
  int status_ = 0;
};

// It never quotes the output, which may hold a credential.
Result<Credential> ParseExecCredential(const ExecPlugin& plugin, std::string_view output) {
  const auto bad = [&](std::string cause) {
    return Fail(
        PluginError(plugin, std::move(cause), "update the plugin, or mend the user's exec"));
  };
  const std::optional<Json> reply = ParseJson(output);
  if (!reply || !reply->is_object()) return bad("its output is not an ExecCredential in JSON");
  if (StringAt(*reply, {"apiVersion"}) != plugin.api_version) {
    return bad("its output does not have the kubeconfig's apiVersion, " + plugin.api_version);
  }
  Credential credential{.token = std::string(Trim(StringAt(*reply, {"status", "token"}))),
                        .certificate_pem = StringAt(*reply, {"status", "clientCertificateData"}),
                        .key_pem = StringAt(*reply, {"status", "clientKeyData"}),
                        .renew_at = ParseTime(StringAt(*reply, {"status", "expirationTimestamp"}))};
  if (credential.certificate_pem.empty() != credential.key_pem.empty()) {
    return bad("it gave only one of a certificate and its key");
  }
  if (credential.token.empty() && credential.certificate_pem.empty()) {
    return bad("it gave neither a token nor a certificate");
  }
  return credential;
}

Error NotStarted(const ExecPlugin& plugin, int number) {
  if (number != ENOENT) {
    return PluginError(plugin, std::generic_category().message(number),
                       "check that you may run it");
  }
  std::string hint(Trim(plugin.install_hint));
  std::ranges::replace(hint, '\n', ' ');
  return PluginError(plugin, "it was not found",
                     hint.empty() ? "install it, or add it to PATH" : hint);
}

}  // namespace

Result<Credential> RunExecPlugin(const ExecPlugin& plugin, Duration timeout,
                                 const std::stop_token& stop, const Clock& clock) {
  constexpr size_t kLargestOutput = size_t{1} << 20;
  // Long enough to log in through a browser. Without an end, it would hold up a whole fleet.
  constexpr Duration kDefaultTimeout = std::chrono::minutes(5);
  const bool is_given = timeout > Duration::zero();
  const bool interactive = plugin.interactive != Interactive::kNever && isatty(STDIN_FILENO) == 1;
  if (plugin.interactive == Interactive::kAlways && !interactive) {
    return Fail(PluginError(plugin, "its interactiveMode is Always, and there is no terminal",
                            "run this from a terminal, or pick another --user"));
  }
  PluginProcess process;
  if (const int failure = process.Start(plugin, interactive))
    return Fail(NotStarted(plugin, failure));

  const Instant began = clock.Now();
  std::string output;
  std::optional<int> status;
  while (!(status = process.Step(output)) && output.size() <= kLargestOutput) {
    if (stop.stop_requested()) return Fail({.code = ErrorCode::kCancelled, .what = "cancelled"});
    if (!interactive && clock.Since(began) > (is_given ? timeout : kDefaultTimeout)) {
      return Fail(PluginError(plugin,
                              is_given ? "it did not end within --request-timeout"
                                       : "it did not end within five minutes",
                              "run it by hand to see what it waits for"));
    }
  }
  if (status && *status != 0) {
    return Fail(PluginError(plugin,
                            WIFEXITED(*status)
                                ? fmt::format("it exited with code {}", WEXITSTATUS(*status))
                                : fmt::format("it was killed by signal {}", WTERMSIG(*status)),
                            "read its message above; you may have to log in again"));
  }
  return ParseExecCredential(plugin, output);
}

}  // namespace truestatus::kube
