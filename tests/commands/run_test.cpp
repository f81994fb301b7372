#include "grite/commands/run.h"

#include <thread>

#include "grite/os/system_world.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

struct Transcript final : Console {
  void write(Channel channel, std::string_view text) override {
    if (full && channel == Channel::out) throw Error(Exit::environment, "the disk is full");
    (channel == Channel::out ? out : err) += text;
  }
  std::size_t read(std::span<char> /*buffer*/) override { return 0; }
  bool is_terminal(Channel /*channel*/) override { return terminal; }
  std::size_t width() override { return 80; }

  Json data() const { return Json::parse(out).at("data"); }

  bool terminal = false;
  bool full = false;
  int exit = -1;
  std::string out;
  std::string err;
};

/// Commands that share one process, as a daemon's do.
class OneProcess : public ::testing::Test {
 protected:
  Transcript ask(test::Args argv, Transcript console = {}) {
    console.exit = run({std::move(argv), repository_.path(), env(), console, request_, retry_}, clones_);
    return console;
  }
  Environment& env() { return env_; }
  void retry_as(RequestId request) {
    retry_ = request_ == request;
    request_ = request;
  }
  const test::Checkout& repository() const { return repository_; }

 private:
  test::Sandbox box_;
  test::Checkout repository_ = box_.repository();
  Environment env_ = Environment::of_process();
  std::optional<RequestId> request_;
  bool retry_ = false;
  SystemWorld world_;
  Clones clones_{world_};
};

TEST_F(OneProcess, ManyThreadsClaimAndOneWins) {
  const std::string task = ask({"--json", "task", "create", "--title", "One"}).data()["task"]["id"];
  std::vector<int> exits(16);
  {
    std::vector<std::jthread> threads;
    threads.reserve(exits.size());
    for (std::size_t i = 0; i < exits.size(); ++i) {
      threads.emplace_back([&, i] {
        exits[i] = ask({"claim", task, "--actor", "agent-" + std::to_string(i)}).exit;
      });
    }
  }
  EXPECT_EQ(std::ranges::count(exits, 0), 1);
  EXPECT_EQ(std::ranges::count(exits, 4), 15);
}

TEST_F(OneProcess, ARetriedCreateMakesOneTask) {
  const RequestId request{{1, 2, 3}};
  retry_as(request);
  const Json first = ask({"--json", "task", "create", "--title", "Once"}).data();
  retry_as(request);
  const Json second = ask({"--json", "task", "create", "--title", "Once"}).data();
  EXPECT_EQ(first["task"]["id"], second["task"]["id"]);
  EXPECT_EQ(repository().events("create").size(), 1U);
}

TEST_F(OneProcess, AChangedSettingTakesEffect) {
  ask({"task", "create", "--title", "One"});
  repository().git({"config", "grite.ttl", "5m"});
  const Json claim = ask({"--json", "claim", "task"}).data()["claim"];
  EXPECT_NEAR(claim["expires_ts"].get<double>() - claim["since_ts"].get<double>(), 300'000, 1000);
}

TEST_F(OneProcess, ATerminalGetsColourUnlessItDeclines) {
  Transcript terminal;
  terminal.terminal = true;
  env().unset("NO_COLOR");
  env().set("TERM", "xterm");
  EXPECT_THAT(ask({"status"}, terminal).out, HasSubstr("\x1b["));
  EXPECT_THAT(ask({"status"}).out, Not(HasSubstr("\x1b")));
  env().set("NO_COLOR", "1");
  EXPECT_THAT(ask({"status"}, terminal).out, Not(HasSubstr("\x1b")));
}

TEST_F(OneProcess, OutputThatCannotBeWrittenIsAFailure) {
  Transcript full;
  full.full = true;
  const Transcript said = ask({"export"}, full);
  EXPECT_EQ(said.exit, 5);
  EXPECT_THAT(said.err, HasSubstr("the disk is full"));
}

}  // namespace
}  // namespace grite
