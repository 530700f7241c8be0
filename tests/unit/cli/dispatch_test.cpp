#include "cli/dispatch.h"

#include <gmock/gmock.h>

#include <sstream>

#include "base/text.h"
#include "cli/help.h"
#include "cli/terminal.h"

namespace truestatus::cli {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;
using Words = std::vector<std::string>;

// Two verbs that record how they were called.
class DispatchTest : public testing::Test {
 protected:
  ExitCode Run(const Words& arguments) {
    out_ = {};
    err_ = {};
    return Dispatch(Commands(), arguments, out_, err_);
  }

  std::vector<Command> Commands() {
    seen_ = ns_ = "";
    all_ = false;
    watch_ = true;
    timeout_ = {};
    words_.clear();
    std::vector<Command> commands{Define("check"), Define("rollout status")};
    AddOutputFlag(commands[0], format_);
    commands[0].Switch("-A,--all-namespaces", all_, "All.");
    commands[1].Switch("-w,--watch", watch_, "Wait.");
    commands[1].Option("--timeout", timeout_, "How long.");
    commands[1].failure_code = ExitCode::kWrong;
    return commands;
  }

  Command Define(const std::string& name) {
    Command command{.name = name, .summary = "Does it.", .examples = {name + " -n shop"}};
    command.Option("-n,--namespace", "NAME", ns_, "Where.");
    command.Arguments("[TYPE]", words_, "What.").suggestions = {"pods", "jobs"};
    command.run = [this, name] {
      seen_ = name + "|" + ns_ + "|" + Join(words_, ",") + (all_ ? "|all" : "") +
              (watch_ ? "" : "|once") + (format_ == "json" ? "|json" : "") +
              (timeout_.count() > 0 ? "|" + std::to_string(timeout_.count()) : "");
      return ExitCode::kOk;
    };
    return command;
  }

  std::ostringstream out_;
  std::ostringstream err_;
  std::string seen_;
  std::string ns_;
  bool all_ = false;
  bool watch_ = true;
  Duration timeout_{};
  std::string format_;
  Words words_;
};

TEST_F(DispatchTest, ReadsFlagsAsKubectlDoes) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"check", "-n", "shop", "deploy", "web"}, "check|shop|deploy,web"},
      {{"-n", "shop", "check", "deploy", "-A", "web"}, "check|shop|deploy,web|all"},
      {{"check", "-nshop", "-ojson"}, "check|shop||json"},
      {{"check", "-n=shop", "-o=json"}, "check|shop||json"},
      {{"check", "--namespace=a=b"}, "check|a=b|"},
      {{"check", "--namespace=", "pods"}, "check||pods"},
      {{"check", "-n", "first", "-n", "last"}, "check|last|"},
      {{"check", "-Ao", "json"}, "check|||all|json"},
      {{"check", "-A=false"}, "check||"},
      {{"check", "-n", "-"}, "check|-|"},
      {{"check", "--", "-odd"}, "check||-odd"},
      {{"check", "check"}, "check||check"},
      {{"-n", "check", "rollout", "status", "ds/a"}, "rollout status|check|ds/a"},
      {{"rollout", "-n", "shop", "status", "--watch=false"}, "rollout status|shop||once"},
      {{"rollout", "status", "-w=false", "--timeout", "1m30s"}, "rollout status|||once|90000"},
      {{"rollout", "status", "-w", "deploy", "check"}, "rollout status||deploy,check"},
  };
  for (const auto& [arguments, want] : cases) {
    SCOPED_TRACE(Join(arguments, " "));
    EXPECT_EQ(Run(arguments), ExitCode::kOk) << err_.str();
    EXPECT_EQ(seen_, want);
  }
}

TEST_F(DispatchTest, RefusesMisuseAndSaysWhatToDo) {
  const struct {
    Words arguments;
    std::string message;
    ExitCode code = ExitCode::kCannotRun;
  } cases[] = {
      {{}, "Verbs:"},
      {{"chekc"}, "did you mean 'check'?"},
      {{"-n", "shop", "chek"}, "did you mean 'check'?"},
      {{"Ch"}, "did you mean 'check'?"},
      {{"roll"}, "did you mean 'rollout status'?"},
      {{"rollout"}, "did you mean 'rollout status'?"},
      {{"rollout", "restart"}, "did you mean 'rollout status'?"},
      {{"get", "checks"}, "'get' is not a verb\ncause: the verbs are check, rollout status"},
      {{"-A"}, "no verb was given"},
      {{"check", "--namspace", "shop"}, "did you mean '--namespace'?"},
      {{"--namspace", "shop", "check"}, "did you mean '--namespace'?"},
      {{"check", "--name", "shop"}, "has no flag --name"},
      {{"check", "-n"}, "--namespace"},
      {{"check", "-o", "jsno"}, "did you mean 'json'?"},
      {{"check", "--all-namespaces="}, "is not true or false"},
      {{"check", "-A=maybe"}, "--all-namespaces: 'maybe' is not true or false"},
      {{"rollout", "status", "--timeout=5"}, "'5' is not a duration", ExitCode::kWrong},
      {{"rollout", "status", "-Z"}, "see 'truestatus rollout status --help'", ExitCode::kWrong},
  };
  for (const auto& want : cases) {
    SCOPED_TRACE(Join(want.arguments, " "));
    EXPECT_EQ(Run(want.arguments), want.code);
    EXPECT_THAT(err_.str(), HasSubstr(want.message));
    EXPECT_EQ(seen_ + out_.str(), "");
  }
}

TEST_F(DispatchTest, DoesNotEchoTheValueOfAMisspeltFlag) {
  EXPECT_EQ(Run({"check", "--tokn=hunter2"}), ExitCode::kCannotRun);
  EXPECT_THAT(err_.str(), Not(HasSubstr("hunter2")));
}

TEST_F(DispatchTest, AnswersHelpAndVersionWithoutRunning) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"--help"}, "  rollout status  Does it."},
      {{"help"}, "Exit codes:"},
      {{"help", "check"}, "truestatus check [TYPE] [flags]"},
      {{"check", "-o", "bad", "-h"}, "One of text, json, yaml."},
      {{"rollout", "status", "--help"}, "Wait. Default: true."},
      {{"--version"}, "truestatus " TRUESTATUS_VERSION},
      {{"version"}, "truestatus " TRUESTATUS_VERSION},
  };
  for (const auto& [arguments, want] : cases) {
    SCOPED_TRACE(Join(arguments, " "));
    EXPECT_EQ(Run(arguments), ExitCode::kOk);
    EXPECT_THAT(out_.str(), HasSubstr(want));
    EXPECT_EQ(seen_, "");
  }
}

TEST_F(DispatchTest, FailsIfItsOutputIsLost) {
  out_.setstate(std::ios::badbit);
  EXPECT_EQ(Dispatch(Commands(), Words{"check"}, out_, err_), ExitCode::kCannotRun);
  EXPECT_THAT(err_.str(), HasSubstr("cannot write to standard output"));
}

TEST_F(DispatchTest, CompletesVerbsFlagsAndValues) {
  const std::vector<std::pair<Words, std::string>> cases{
      {{"r"}, "rollout\tDoes it.\n"},
      {{"rollout", ""}, "status\tDoes it.\n"},
      {{"-n", "shop", "ch"}, "check\tDoes it.\n"},
      {{"-o", "j"}, "json\n"},
      {{"check", "--n"}, "--namespace\tWhere.\n"},
      {{"check", "-o", "j"}, "json\n"},
      {{"check", "--output=y"}, "yaml\n"},
      {{"check", "-A", ""}, "jobs\npods\n"},
      {{"check", "-n", ""}, ""},
  };
  for (auto [words, want] : cases) {
    SCOPED_TRACE(Join(words, " "));
    words.insert(words.begin(), "__complete");
    EXPECT_EQ(Run(words), ExitCode::kOk);
    EXPECT_EQ(out_.str(), want + ":4\n");
  }
}

TEST(ManPageTest, TextCannotBecomeARequest) {
  const std::vector<Command> commands{{.name = "x", .summary = ".so a\\b\n'c --d"}};
  EXPECT_THAT(ManPage(commands), HasSubstr("\n\\&.so a\\eb\n\\&\\(aqc \\-\\-d\n"));
}

}  // namespace
}  // namespace truestatus::cli
