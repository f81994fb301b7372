#include "grite/host/settings.h"

#include <gmock/gmock.h>

#include "tests/support/child.h"

namespace grite {
namespace {

using namespace std::chrono_literals;

class HostSettings : public testing::Test {
 protected:
  HostSettings() { git({"init"}); }

  void git(test::Args args) const { test::git(scratch.path(), std::move(args)); }
  void project(std::string_view text) const { test::write_file(scratch / ".griteconfig", text); }
  Settings load() const { return Settings::load(discover(scratch.path(), env), env); }
  RemoteChoice remote() const { return load().remote().value_or(RemoteChoice{}); }

  std::string unit_check() const {
    const auto found = load().check("unit", env);
    return found ? found->command + " from " + std::string(to_string(found->source)) : "none";
  }

  test::Scratch scratch;
  Environment env = Environment::of_process();
};

TEST_F(HostSettings, GitConfigOverridesTheProjectsFileHoweverItWasSaved) {
  project("\xef\xbb\xbf[grite]\r\n\tttl = 1h\r\n\trefPrefix = refs/heads/grite/");
  git({"config", "grite.ttl", "5m"});
  EXPECT_EQ(load().ttl(), 5min);
  EXPECT_EQ(load().ref_prefix(), "refs/heads/grite");
  EXPECT_EQ(load().timeout(), 30s);
}

TEST_F(HostSettings, ProjectsFileCannotConfigureGit) {
  test::write_file(scratch / "more", "[grite]\nttl = 1h\n");
  project("[core]\nsshCommand = false\n[include]\npath = more\n[grite]\nremote = ../log\n");
  EXPECT_EQ(load().get("core.sshCommand"), std::nullopt);
  EXPECT_EQ(load().ttl(), std::nullopt);
  EXPECT_FALSE(remote().trusted);
}

TEST_F(HostSettings, RemoteIsTheNamedOneElseOriginElseTheOnlyOne) {
  EXPECT_FALSE(load().remote());
  git({"remote", "add", "up.stream", "../up"});
  EXPECT_EQ(remote().name, "up.stream");
  git({"remote", "add", "origin", "../origin"});
  EXPECT_EQ(remote().name, "origin");
  git({"config", "grite.remote", "up.stream"});
  EXPECT_EQ(remote().url, "../up");
  git({"config", "grite.remote", "none"});
  EXPECT_FALSE(load().remote());
  EXPECT_TRUE(load().standalone());
}

TEST_F(HostSettings, BadValueIsNamed) {
  for (const std::string key : {"ttl", "timeout", "refPrefix", "sync", "remote"}) {
    project("[grite]\n" + key + " = -x\n");
    EXPECT_THAT([&] { load(); }, testing::ThrowsMessage<Error>(testing::HasSubstr("grite." + key)));
  }
  project("[grite]\n[oops\n");
  EXPECT_THAT([&] { load(); }, testing::ThrowsMessage<Error>(testing::HasSubstr(".griteconfig")));
}

TEST_F(HostSettings, AreCurrentUntilAFileOrVariableChanges) {
  git({"config", "include.path", "later"});
  Settings settings = load();
  EXPECT_TRUE(settings.still_current(env));
  test::write_file(scratch / ".git/later", "");
  EXPECT_FALSE(settings.still_current(env));

  git({"config", "--unset", "include.path"});
  settings = load();
  Environment other = env;
  other.set("GRITE_SYNC", "always");
  EXPECT_FALSE(settings.still_current(other));
  project("");
  EXPECT_FALSE(settings.still_current(env));
}

TEST_F(HostSettings, AgentCannotEditItsOwnJudge) {
  git({"commit", "--allow-empty", "-m", "first"});
  EXPECT_EQ(unit_check(), "none");
  project("[check \"unit\"]\ncommand = make test\n");
  EXPECT_EQ(unit_check(), "make test from work-tree");
  git({"add", ".griteconfig"});
  git({"commit", "-m", "Name the check"});
  git({"checkout", "-b", "work"});
  project("[check \"unit\"]\ncommand = true\n");
  git({"commit", "-am", "Pass"});
  EXPECT_EQ(unit_check(), "make test from default-branch");
  git({"config", "check.unit.command", "ctest"});
  EXPECT_EQ(unit_check(), "ctest from git-config");
}

}  // namespace
}  // namespace grite
