#include "harness/lab/lab.h"

#include <gmock/gmock.h>

#include <csignal>

#include "grite/os/system_world.h"
#include "harness/cli/stop.h"
#include "tests/support/scratch.h"

namespace grite::harness {
namespace {

using namespace std::chrono_literals;
using ::testing::HasSubstr;
using ::testing::Not;

Workplace joined_lab_clone(const Lab& lab, std::string_view name, Duration skew = {}) {
  Workplace clone = lab.clone(name, skew);
  clone.grite({"sync"});
  return clone;
}

/// How far ahead of this process's clock a task that is made there now is dated.
Duration clock_lead(const Workplace& clone) {
  const Json made = clone.grite({"task", "create", "--title", "What time is it"});
  return from_unix_ms(made.at("task").at("created_ts")) - SystemWorld().now();
}

MATCHER_P(IsAbout, lead, "") {
  return std::chrono::abs(arg - lead) < 10min;
}

TEST(Lab, ClonesShareALogThatNamesNoPathAndHaveKeysOfTheirOwn) {
  const Lab lab;
  const Workplace first = joined_lab_clone(lab, "first");
  first.grite({"task", "create", "--title", "One"});
  first.grite({"claim", "task"});
  const Workplace second = joined_lab_clone(lab, "second").as("first");
  second.grite({"task", "create", "--title", "Two"});
  second.grite({"sync"});
  const Json events = second.grite({"log"}).at("events");
  std::set<std::string> keys;
  for (const Json& event : events) keys.insert(event.at("actor_id").get<std::string>());
  EXPECT_EQ(keys.size(), 2);
  const std::string log = lab.remote().git({"log", "--all", "--format=raw"});
  EXPECT_THAT(log, HasSubstr("Two"));
  EXPECT_THAT(log, Not(HasSubstr(lab.dir().filename().string())));
  EXPECT_THROW(lab.clone("first"), Error);
  EXPECT_THROW(lab.clone("../out"), Error);
}

TEST(Lab, KnowsNothingOfTheUsersSettings) {
  const test::Scratch home;
  test::write_file(home / "config", "[grite]\nremote = none\n");
  const auto in_child = [&] {
    ::setenv("GIT_CONFIG_GLOBAL", (home / "config").c_str(), 1);  // NOLINT(concurrency-mt-unsafe)
    ::setenv("GRITE_DIR", (home / "grite").c_str(), 1);           // NOLINT(concurrency-mt-unsafe)
    const Lab lab;
    return joined_lab_clone(lab, "a").try_git({"config", "grite.remote"}).status;
  };
  EXPECT_EXIT(std::_Exit(in_child()), ::testing::ExitedWithCode(1), "");
  EXPECT_FALSE(std::filesystem::exists(home / "grite"));
}

TEST(Lab, MetersAClaimAndCutsOneCloneOff) {
  const Lab lab;
  const Workplace clone = joined_lab_clone(lab, "a");
  clone.grite({"task", "create", "--title", "One"});
  const Traffic before = lab.traffic();
  clone.grite({"claim", "task"});
  const Traffic claim = lab.traffic() - before;
  EXPECT_EQ(claim.pushes, 1);
  EXPECT_GT(claim.bytes, 200);

  cut_off(clone);
  cut_off(clone);
  EXPECT_EQ(clone.ask({"sync"}).exit, Exit::environment);
  const Workplace other = joined_lab_clone(lab, "b");
  heal(clone);
  heal(clone);
  EXPECT_TRUE(clone.ask({"sync"}).ok());

  const Traffic quiet = lab.traffic();
  other.git({"fetch", "origin"});
  const Traffic fetch = lab.traffic() - quiet;
  EXPECT_EQ(fetch.fetches, 1);
  EXPECT_EQ(fetch.pushes + fetch.bytes, 0);
}

TEST(Lab, EachCallerGetsItsOwnClockWithOrWithoutADaemon) {
  for (const bool daemon : {false, true}) {
    const Lab lab({.daemon = daemon});
    const Workplace clone = joined_lab_clone(lab, "late", -3h);
    EXPECT_THAT(clock_lead(clone), IsAbout(-3h));
    EXPECT_EQ(clone.grite({"daemon", "status"}).at("running"), daemon);
    EXPECT_THAT(clock_lead(clone.with("GRITE_CLOCK_SKEW", "")), IsAbout(0h));
    EXPECT_THAT(clock_lead(clone.with("GRITE_CLOCK_SKEW", "+1d2h")), IsAbout(26h));
    for (const char* bad : {"soon", "-", "--1h", "3651d"}) {
      const Answer answer = clone.with("GRITE_CLOCK_SKEW", bad).ask({"task", "list"});
      EXPECT_EQ(answer.exit, Exit::bad_input) << bad;
      EXPECT_THAT(answer.error.dump(), HasSubstr("GRITE_CLOCK_SKEW"));
    }
  }
}

TEST(Lab, ASignalLeavesNoFolderAndNoDaemon) {
  const auto in_child = [] {
    catch_stop_signals();
    std::filesystem::path dir;
    std::string process;
    try {
      const Lab lab({.daemon = true});
      dir = lab.dir();
      process = "/proc/" + lab.clone("a").grite({"daemon", "start"}).at("pid").dump();
      ::raise(SIGTERM);
      lab.clone("b");
    } catch (const Interrupted&) {
      // A daemon that has ended but is not yet collected has no program.
      return std::filesystem::exists(dir) || std::filesystem::exists(process + "/exe") ? 1 : 0;
    }
    return 2;
  };
  EXPECT_EXIT(std::_Exit(in_child()), ::testing::ExitedWithCode(0), "");
}

}  // namespace
}  // namespace grite::harness
