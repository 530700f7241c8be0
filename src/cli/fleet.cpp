#include "cli/fleet.h"

#include <fmt/core.h>
#include <unistd.h>

#include <algorithm>
#include <iostream>
#include <map>
#include <sstream>

#include "base/json.h"
#include "base/text.h"
#include "cli/kinds_flag.h"
#include "cli/terminal.h"
#include "fleet/output.h"
#include "fleet/processes.h"
#include "kube/kubeconfig.h"

namespace truestatus::cli {
namespace {

constexpr size_t kContextsAtOnce = 8;

struct Fleet {
  std::vector<fleet::Member> members;
  std::vector<Result<kube::Config>> configs;  // Of each member.
};

// Each of these is meant for one cluster. Laid over all, it would hand a credential to the others.
Result<> RefuseFlagsOfOneCluster(const ExamineFlags& flags) {
  const kube::Overrides& given = flags.connection;
  const std::initializer_list<std::pair<const char*, bool>> refused{
      {"--server", !given.server.empty()},
      {"--cluster", !given.cluster.empty()},
      {"--user", !given.user.empty()},
      {"--token", !given.token.empty()},
      {"--username", !given.username.empty()},
      {"--password", !given.password.empty()},
      {"--client-certificate", !given.client_certificate.empty()},
      {"--client-key", !given.client_key.empty()},
      {"--certificate-authority", !given.certificate_authority.empty()},
      {"--tls-server-name", !given.tls_server_name.empty()},
      {"--insecure-skip-tls-verify", given.insecure_skip_tls_verify},
      {"--apiserver", !flags.request.api_servers.empty()}};
  for (const auto& [name, is_given] : refused) {
    if (!is_given) continue;
    return Misuse(fmt::format("{} cannot be used with several contexts", name),
                  "it is meant for one cluster, and would apply to all",
                  "leave it out, or name one --context");
  }
  if (!flags.from.empty() || flags.now) {
    return Misuse("--from and --now cannot be used with several contexts",
                  "a dump is of one cluster", "check each dump in a run of its own");
  }
  if (flags.all_contexts && !flags.contexts.empty())
    return Misuse("--all-contexts cannot be used with --context", "", "leave out one of them");
  if (std::ranges::count(flags.contexts, "") > 0)
    return Misuse("a --context is empty", "a shell variable may be unset");
  return {};
}

Result<Fleet> ChooseFleet(const ExamineFlags& flags) {
  const kube::Environment environment = kube::Environment::OfProcess();
  const auto files = kube::ReadKubeconfig(flags.connection.kubeconfig, environment);
  RETURN_IF_ERROR(files);
  std::vector<std::string> names = flags.contexts;
  for (const auto& [name, entry] : files->contexts) {
    if (flags.all_contexts && !name.empty()) names.push_back(name);
  }
  if (names.empty()) {
    return Misuse("there is no context in " + Join(files->sought, ", "), "",
                  "set KUBECONFIG, or give --kubeconfig FILE");
  }
  Fleet chosen;
  std::map<std::vector<std::string>, size_t> positions;  // By cluster, user and namespace.
  for (const std::string& name : names) {
    kube::Overrides overrides = flags.connection;
    overrides.context = name;
    Result<kube::Config> config = kube::LoadConfig(*files, overrides, environment);
    const auto entry = files->contexts.find(name);
    if (entry == files->contexts.end()) return Fail(config.error());
    fleet::Member member{.origin = {.context = name}, .ns = flags.scope.ns};
    if (config) member.origin = OriginOf(*config);
    if (config && member.ns.empty()) member.ns = config->ns;
    if (flags.scope.all_namespaces) member.ns.clear();
    const auto [twin, first] = positions.try_emplace(
        {entry->second.Text("cluster"), entry->second.Text("user"), member.ns},
        chosen.members.size());
    if (first) {
      chosen.members.push_back(std::move(member));
      chosen.configs.push_back(std::move(config));
    } else {
      chosen.members[twin->second].aliases.push_back(name);
    }
  }
  return chosen;
}

// Plugins run here, one at a time: they may prompt, open a browser, or share a cache of tokens.
Result<kube::Client> LogIn(const kube::Config& config, ProgressLine& progress) {
  if (const std::optional<kube::ExecPlugin>& plugin = config.identity.exec) {
    progress.Clear();
    // A prompt seldom says which cluster it is for.
    if (plugin->interactive != kube::Interactive::kNever && isatty(STDIN_FILENO) == 1)
      std::cerr << Printable("Getting a credential for context " + config.context + ".") << '\n';
  }
  return kube::Client::Create(config).and_then(
      [](const kube::Client& client) { return client.LogIn().map([&] { return client; }); });
}

// In a process of its own, which ends without using the streams again.
fleet::Answer AnswerFor(const ExamineFlags& flags, const kube::Client& client,
                        const std::string& format, const Reporter& report) {
  std::ostringstream out;
  std::ostringstream log;
  std::cout.rdbuf(out.rdbuf());
  std::cerr.rdbuf(log.rdbuf());
  Result<Examined> examined = ExamineThrough(client, flags);
  if (!examined) return {.error = examined.error()};
  if (examined->origin) examined->origin->one_of_many = true;
  fleet::Answer answer = report(*examined, format == "yaml" ? "json" : format);
  answer.out = out.str();
  answer.log = log.str();
  return answer;
}

Result<std::vector<fleet::Member>> ExamineFleet(ExamineFlags flags, const std::string& format,
                                                const Reporter& report) {
  RETURN_IF_ERROR(RefuseFlagsOfOneCluster(flags));
  RETURN_IF_ERROR(LoadKinds(flags.kinds));
  if (!flags.scope.manifests.empty()) flags.scope.already_named = flags.scope.Named();
  // A mistake is told once. Only each cluster can say whether it has a kind that is not built in.
  RETURN_IF_ERROR(flags.scope.ToScope("", [](std::string_view) { return model::Pod::kKind; }));
  Result<Fleet> chosen = ChooseFleet(flags);
  RETURN_IF_ERROR(chosen);

  ProgressLine progress;
  const size_t count = chosen->members.size();
  const auto prepare = [&](size_t at) -> Result<fleet::Work> {
    RETURN_IF_ERROR(chosen->configs[at]);
    const Result<kube::Client> client = LogIn(*chosen->configs[at], progress);
    RETURN_IF_ERROR(client);
    return [&, client] { return fleet::Encode(AnswerFor(flags, *client, format, report)); };
  };
  const auto messages = fleet::InProcesses(count, kContextsAtOnce, prepare, [&](size_t ended) {
    progress.Show(fmt::format("read {} of {} contexts", ended, count));
  });
  for (size_t at = 0; at < count; ++at) chosen->members[at].answer = fleet::Decode(messages[at]);
  return std::move(chosen->members);
}

Result<ExitCode> ExitCodeOfFleet(fleet::Members members, bool strict) {
  const auto unchecked = [](const fleet::Member& one) { return one.answer.error.has_value(); };
  const auto in_doubt = [](const fleet::Member& one) { return one.answer.doubt; };
  if (fleet::WorstOf(members) == fleet::State::kWrong) return ExitCode::kWrong;
  if (std::ranges::all_of(members, unchecked)) {
    return Fail({ErrorCode::kUnreachable, "no context could be checked", "",
                 "the result gives the reason for each"});
  }
  const bool unsure =
      std::ranges::any_of(members, unchecked) || (strict && std::ranges::any_of(members, in_doubt));
  return unsure ? ExitCode::kUnsure : ExitCode::kOk;
}

}  // namespace

void AddFleetFlags(Command& command, ExamineFlags& flags) {
  const auto context = std::ranges::find(command.flags, Lookup::kContexts, &Flag::lookup);
  context->help += "; repeat it for several";
  context->set = [&flags](const std::string& name) -> Result<> {
    if (std::ranges::count(flags.contexts, name) == 0) flags.contexts.push_back(name);
    flags.connection.context = name;
    return {};
  };
  const auto after = context - command.flags.begin() + 1;
  command.Switch("--all-contexts", flags.all_contexts, "Every context of the kubeconfig").group =
      "Connection";
  std::rotate(command.flags.begin() + after, command.flags.end() - 1, command.flags.end());
}

Result<ExitCode> ExamineAndReport(const ExamineFlags& flags, const std::string& format, bool strict,
                                  const Reporter& report,
                                  const std::function<Json(const verify::Report&)>& blank) {
  if (!flags.is_fleet()) {
    Result<Examined> examined = Examine(flags);
    RETURN_IF_ERROR(examined);
    const fleet::Answer answer = report(*examined, format);
    // The process ends next. To free it object by object would take a twentieth of the run.
    [[maybe_unused]] static const model::Cluster* volatile left = nullptr;
    left = new model::Cluster(std::move(examined->examination.cluster));
    if (answer.error) return Fail(*answer.error);
    if (answer.state == fleet::State::kWrong) return ExitCode::kWrong;
    if (answer.state == fleet::State::kUnchecked) return ExitCode::kCannotRun;
    return strict && answer.doubt ? ExitCode::kUnsure : ExitCode::kOk;
  }
  const Result<std::vector<fleet::Member>> members = ExamineFleet(flags, format, report);
  RETURN_IF_ERROR(members);
  if (format == "text") {
    fleet::WriteText(std::cout, std::cerr, *members, StdoutOptions());
    return ExitCodeOfFleet(*members, strict);
  }
  if (format == "junit") {
    fleet::WriteJunit(std::cout, *members);
  } else if (format == "html") {
    fleet::WriteHtml(std::cout, *members);
  } else {
    Json nothing = blank({.now = std::chrono::floor<Seconds>(std::chrono::system_clock::now())});
    nothing["nowSource"] = "local";
    PrintDocument(fleet::ToJson(*members, std::move(nothing)), format);
  }
  std::cout.flush();
  // The document may go to a file that nobody opens.
  for (const fleet::Member& member : *members) {
    const std::string context = "context " + member.origin.context;
    if (member.answer.error)
      std::cerr << Printable("Not checked: " + context + ": " + member.Headline() + ".") << '\n';
    if (!member.answer.log.empty())
      std::cerr << Printable("In " + context + ":") << '\n' << member.answer.log;
  }
  return ExitCodeOfFleet(*members, strict);
}

}  // namespace truestatus::cli
