#include "node/runtime.h"

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <rapidcheck.h>

#include <protozero/pbf_writer.hpp>
#include <set>

namespace truestatus::node {
namespace {

std::string TextField(uint32_t field, const std::string& text) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_string(field, text);
  return bytes;
}

std::string NumberField(uint32_t field, int64_t number) {
  std::string bytes;
  protozero::pbf_writer(bytes).add_int64(field, number);
  return bytes;
}

// One pod, whose containers are all named "main". The id of each is also its time of creation.
class RuntimeTest : public ::testing::Test {
 protected:
  Result<std::string> Answer(std::string_view method, std::string_view request) {
    if (method == "Version") return TextField(2, "cri");
    if (method.find("PodSandbox") != std::string_view::npos) {
      return TextField(1, TextField(1, "s") + TextField(2, TextField(2, "u1")) +
                              TextField(5, TextField(1, "a") + TextField(2, TextField(1, "b"))));
    }
    std::string list;
    for (const auto& [id, state] : states_) {
      if (method == "ContainerStatus" && request == cri::StatusRequest(id) && id != gone_) {
        asked_.push_back(id);
        return TextField(1, TextField(1, id) + NumberField(3, state) + NumberField(7, -1));
      }
      list +=
          TextField(1, TextField(1, id) + TextField(2, "s") + TextField(3, TextField(1, "main")) +
                           NumberField(6, state) + NumberField(7, std::stoi(id)));
    }
    if (method == "ContainerStatus") return Fail({ErrorCode::kNotFound});
    return list;
  }

  std::map<std::string, int> states_{{"1", 2}, {"2", 2}, {"3", 1}};
  std::string gone_;
  std::vector<std::string> asked_;
  Runtime runtime_{"socket",
                   [this](auto, auto method, auto request) { return Answer(method, request); }};
};

TEST_F(RuntimeTest, AsksOnlyAboutTheNewestTwoAndOnlyWhenTheyChange) {
  const RuntimePod first = runtime_.Poll().value().at("u1");
  EXPECT_THAT(first.sandbox->ips, ::testing::ElementsAre("a", "b"));
  EXPECT_EQ(first.containers.at("main").newest->id, "cri://3");
  EXPECT_EQ(first.containers.at("main").previous->exit_code, -1);
  EXPECT_EQ(runtime_.Poll().value().at("u1"), first);

  states_["3"] = 2;
  EXPECT_EQ(runtime_.Poll().value().at("u1").containers.at("main").newest->state,
            cri::State::kExited);
  EXPECT_THAT(asked_, ::testing::ElementsAre("3", "2", "3"));
}

TEST_F(RuntimeTest, AContainerMayGoBetweenTheListAndItsStatus) {
  gone_ = "3";
  EXPECT_EQ(runtime_.Poll().value().at("u1").containers.at("main").newest->id, "cri://2");
}

TEST(CriTest, NoBytesMakeAParserThrowOrInventAnItem) {
  EXPECT_TRUE(rc::check([](const std::vector<uint8_t>& bytes) {
    const std::string reply = TextField(1, std::string(bytes.begin(), bytes.end()));
    RC_ASSERT(!cri::ParseRuntimeName(reply));
    RC_ASSERT(!cri::ParseSandboxStatus(reply).value_or(cri::Sandbox{.id = "x"}).id.empty());
    RC_ASSERT(!cri::ParseContainerStatus(reply).value_or(cri::Container{.id = "x"}).id.empty());
    RC_ASSERT(!cri::ParseContainerList(reply.substr(0, reply.size() - 1)));
  }));
}

TEST(ChooseRuntimeSocketTest, TakesTheFlagOrTheOnlyUsualSocket) {
  const std::string containerd = "/run/containerd/containerd.sock";
  const std::string crio = "/run/crio/crio.sock";
  const struct {
    std::string_view flag;
    std::set<std::string> present;
    std::string want;
  } cases[] = {
      {"/a", {containerd}, "/a"}, {"unix:///a", {}, "/a"}, {"", {containerd}, containerd},
      {"", {crio}, crio},         {"", {}, "refused"},     {"", {containerd, crio}, "refused"}};
  for (const auto& each : cases) {
    const auto exists = [&](const std::string& path) { return each.present.contains(path); };
    EXPECT_EQ(ChooseRuntimeSocket(each.flag, exists).value_or("refused"), each.want);
  }
}

}  // namespace
}  // namespace truestatus::node
