#include "cli/lookup.h"

#include <fcntl.h>
#include <unistd.h>

#include <csignal>
#include <tuple>

#include "base/text.h"
#include "cli/examine_flags.h"
#include "fleet/processes.h"
#include "kube/kubeconfig.h"
#include "kube/read.h"
#include "live/discovery.h"

namespace truestatus::cli {
namespace {

using FoundNames = Result<std::vector<std::string>>;

constexpr unsigned kLookupSeconds = 2;

FoundNames NamesInKubeconfig(Lookup lookup, const std::string& path) {
  const auto files = kube::ReadKubeconfig(path, kube::Environment::OfProcess());
  RETURN_IF_ERROR(files);
  std::vector<std::string> names;
  for (const auto& [name, entry] : lookup == Lookup::kContexts   ? files->contexts
                                   : lookup == Lookup::kClusters ? files->clusters
                                                                 : files->users) {
    names.push_back(name);
  }
  return names;
}

FoundNames TypesOrObjects(const kube::Client& client, const ScopeFlags& scope,
                          std::span<const std::string> arguments, std::string_view current) {
  const size_t slash = current.find('/');
  const bool joined = slash != std::string_view::npos;
  if (!joined && (arguments.empty() || arguments.front().find('/') != std::string::npos))
    return kube::ListNames(client, {"apiextensions.k8s.io/v1", "customresourcedefinitions", false});

  const std::string type(joined ? current.substr(0, slash) : arguments.front());
  const Result<model::Kind> kind = JudgedKind(type, [&](std::string_view spelling) {
    return live::Discovery(client).KindSpelled(spelling);
  });
  RETURN_IF_ERROR(kind);
  const std::string ns = scope.ns.empty() ? client.config().ns : scope.ns;
  FoundNames names = kube::ListNames(client, kube::ResourceOf(*kind),
                                     {.ns = scope.all_namespaces ? "" : ns, .page_size = 5000});
  RETURN_IF_ERROR(names);
  for (std::string& name : *names) name.insert(0, joined ? type + "/" : "");
  return names;
}

FoundNames FindNames(Lookup lookup, const CommandLine& line, std::span<const std::string> arguments,
                     std::string_view current) {
  ExamineFlags flags;
  Command command;
  flags.AddTo(command);
  const std::string home = kube::Environment::OfProcess().Get("HOME");
  for (const auto& [flag, value] : line.values) {
    // The shell has not expanded the line yet.
    if (const Flag* same = command.Find(flag->names.back()))
      std::ignore = same->set(value.starts_with("~/") ? home + value.substr(1) : value);
  }
  if (lookup != Lookup::kNamespaces && lookup != Lookup::kObjects)
    return NamesInKubeconfig(lookup, flags.connection.kubeconfig);
  if (!flags.from.empty()) return {};
  const Result<kube::Client> client = Connect(flags.connection);
  RETURN_IF_ERROR(client);
  if (lookup == Lookup::kObjects) return TypesOrObjects(*client, flags.scope, arguments, current);
  return kube::ListNames(*client, kube::ResourceOf(model::Namespace::kKind));
}

}  // namespace

std::vector<std::string> LookUp(Lookup lookup, const CommandLine& line,
                                std::span<const std::string> arguments, std::string_view current) {
  if (lookup == Lookup::kNone) return {};
  // In a session of its own, a credential plugin has no terminal to prompt on, and ends with it.
  const fleet::Work work = [&]() -> std::string {
    if (setsid() < 0) return "";
    dup2(open("/dev/null", O_WRONLY | O_CLOEXEC), STDERR_FILENO);
    std::ignore = std::signal(SIGALRM, [](int) { kill(0, SIGKILL); });
    alarm(kLookupSeconds);
    auto names = FindNames(lookup, line, arguments, current).value_or(std::vector<std::string>());
    // A shell puts them on the command line as they are.
    std::erase_if(names, [](const std::string& name) { return ShellWord(name) != name; });
    return Join(names, "\n");
  };
  const std::string lines =
      fleet::InProcesses(
          1, 1, [&](size_t) { return Result<fleet::Work>(work); }, [](size_t) {})
          .front()
          .value_or("");
  if (lines.empty()) return {};
  const std::vector<std::string_view> names = Split(lines, '\n');
  return {names.begin(), names.end()};
}

}  // namespace truestatus::cli
