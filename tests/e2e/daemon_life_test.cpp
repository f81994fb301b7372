#include <unistd.h>

#include "tests/e2e/daemon_story.h"
#include "tests/support/environment.h"

namespace grite::test {
namespace {

namespace fs = std::filesystem;

class DaemonLife : public testing::Test {
 protected:
  /// Installs a copy of the programs that is this much newer, and returns its client.
  Path install(const std::string& name, std::chrono::hours newer_by) const {
    const Path built = grite_program().parent_path() / "grite-core";
    const Path core = box / name / "libexec/grite/grite-core";
    for (const Path& folder : {box / name / "bin", core.parent_path()}) fs::create_directories(folder);
    fs::copy_file(grite_program(), box / name / "bin/grite");
    fs::copy_file(built, core);
    fs::last_write_time(core, fs::last_write_time(built) + newer_by);
    return box / name / "bin/grite";
  }

  Output in_repo(Args argv) const {
    return run({.argv = std::move(argv), .directory = repo.path(), .env = {{"GRITE_NO_DAEMON", "0"}}});
  }

  std::size_t starts() const {
    const std::string log = read_file(repo.grite_dir() / "daemon.log");
    std::size_t count = 0;
    for (auto at = log.find("starting"); at != std::string::npos; at = log.find("starting", at + 1)) ++count;
    return count;
  }

  Sandbox box;
  Checkout repo = with_daemon(box.repository());
};

TEST_F(DaemonLife, StartsOnceHoweverManyClientsRace) {
  for (const Reply& reply : race(std::vector(24, repo), {"task", "create", "--title", "One of many"}))
    EXPECT_THAT(reply, Exits(Exit::ok));

  EXPECT_EQ(starts(), 1);
  EXPECT_EQ(repo.events("create").size(), 24);
}

TEST_F(DaemonLife, StartStatusAndStopSayWhoRuns) {
  const Json none = {false, nullptr, Json::array()};
  const auto who_runs_after = [&](const std::string& verb) {
    const Json data = repo.ok({"daemon", verb});
    return Json{data.at("running"), data.at("pid"), data.at("warnings")};
  };
  EXPECT_EQ(who_runs_after("stop"), none);
  without_daemon(repo).create("Starts none");
  EXPECT_EQ(who_runs_after("status"), none);

  const pid_t pid = repo.ok({"daemon", "start"}).at("pid");
  EXPECT_EQ(repo.ok({"daemon", "start"}).at("pid"), pid);
  EXPECT_EQ(box.worktree(repo, "tree").ok({"daemon", "status"}).at("pid"), pid);
  EXPECT_FALSE(has_ended(pid));

  EXPECT_EQ(who_runs_after("stop"), none);
  EXPECT_TRUE(has_ended(pid));
}

TEST_F(DaemonLife, KeepsNothingOfItsStarterAndAdmitsOnlyItsUser) {
  ASSERT_THAT(in_repo({"sh", "-c", R"("$0" status 7>"$1" | cat)", grite_program(), box / "held"}),
              Exits(Exit::ok));

  const pid_t pid = daemon_of(repo);
  EXPECT_EQ(fs::read_symlink(proc_of(pid) / "cwd"), "/");
  EXPECT_NE(getsid(pid), getsid(0));
  for (const auto& fd : fs::directory_iterator(proc_of(pid) / "fd")) {
    std::error_code closed;
    EXPECT_NE(fs::read_symlink(fd, closed), box / "held");
  }
  EXPECT_EQ(fs::status(repo.grite_dir() / "daemon.sock").permissions(),
            fs::perms::owner_read | fs::perms::owner_write);
}

TEST_F(DaemonLife, ServesAPathTooLongForASocketAndAFolderNamedByGriteDir) {
  const Checkout deep = with_daemon(box.repository(std::string(200, 'd')));
  with_daemon(Checkout(box.path())).ok({"-C", deep.path(), "status"});
  EXPECT_NE(daemon_of(deep), 0);

  repo.with("GRITE_DIR", box / "elsewhere").create("Kept apart");
  EXPECT_NE(daemon_in(box / "elsewhere"), 0);
  EXPECT_FALSE(fs::exists(repo.grite_dir()));
}

TEST_F(DaemonLife, CommandsWorkWhereNoDaemonCanStart) {
  for (const char* obstacle : {"daemon.sock", "daemon.flock", "daemon.pid"}) {
    fs::remove(repo.grite_dir() / obstacle);
    fs::create_directories(repo.grite_dir() / obstacle);
    repo.create(obstacle);
    EXPECT_THAT(repo.grite({"daemon", "start"}), Exits(Exit::daemon));
    fs::remove(repo.grite_dir() / obstacle);
  }
  EXPECT_EQ(repo.events("create").size(), 3);
}

TEST_F(DaemonLife, ExitsWhenIdle) {
  repo.git({"config", "grite.idle", "100ms"});
  repo.create("The last command");

  wait_until("the daemon to exit", [&] { return daemon_of(repo) == 0; });

  EXPECT_THAT(read_file(repo.grite_dir() / "daemon.log"), testing::HasSubstr("idle"));
}

TEST_F(DaemonLife, ExitsWhenItsRepositoryIsDeletedAndRecreatesNothing) {
  repo.create("Doomed");
  const pid_t pid = daemon_of(repo);

  fs::remove_all(repo.path());

  wait_for_end(pid);
  EXPECT_FALSE(fs::exists(repo.path()));
}

TEST_F(DaemonLife, AMovedCloneAndANewOneInItsPlaceEachKeepTheirOwnLog) {
  const std::string task = repo.create("Moves away");
  const pid_t pid = daemon_of(repo);

  fs::rename(repo.path(), box / "moved");
  const Checkout fresh = with_daemon(box.repository());

  EXPECT_THAT(fresh.grite({"task", "show", task}), Exits(Exit::not_found));
  EXPECT_THAT(with_daemon(Checkout(box / "moved")).grite({"claim", task}), Exits(Exit::ok));
  wait_for_end(pid);
  EXPECT_THAT(fresh.events("claim"), testing::IsEmpty());
}

TEST_F(DaemonLife, ANewerBuildTakesOverAndAnOlderOneOnlyOnceTheNewerIsGone) {
  const Path newer = install("newer", std::chrono::hours{1});
  repo.create("By the older build");
  const pid_t first = daemon_of(repo);

  ASSERT_THAT(in_repo({newer, "status"}), Exits(Exit::ok));
  const pid_t second = daemon_of(repo);
  EXPECT_NE(second, first);
  wait_for_end(first);

  repo.create("By the older build again");
  EXPECT_EQ(daemon_of(repo), second);

  fs::remove_all(box / "newer");
  repo.create("After a downgrade");
  EXPECT_THAT(daemon_of(repo), testing::AllOf(testing::Ne(second), testing::Ne(0)));
}

TEST_F(DaemonLife, AConfinedClientDoesNotBorrowTheDaemonsRights) {
  const std::string task = repo.create("Unconfined");

  EXPECT_NE(in_repo({"sh", "-c", R"(ulimit -f 0; "$0" claim task)", grite_program()}).exit, 0);

  EXPECT_EQ(holder_of(repo, task), "nobody");
}

TEST_F(DaemonLife, OutputAndExitCodesAreTheSameWithoutIt) {
  repo.ok({"import", source_file("examples/backlog.jsonl")});
  const std::string task = repo.create("Größe \"quoted\"", {"--body", std::string(60'000, 'b')});
  repo.ok({"task", "comment", task, "--body", std::string(60'000, 'c')});
  const std::vector<Args> lines = {{"init"},
                                   {"status"},
                                   {"task", "list", "--json"},
                                   {"task", "show", task, "--json"},
                                   {"log", "--limit", "9", "--format", "jsonl"},
                                   {"export"},
                                   {"task", "show", "ffffffff"},
                                   {"claim", "task", "--label", "none", "--json"},
                                   {"task", "list", "--search", "-C.."},
                                   {"task", "lsit"},
                                   {"-C", "nowhere", "status"},
                                   {"--version"}};
  for (const Args& line : lines) {
    const Output served = repo.human(line);
    const Output alone = without_daemon(repo).human(line);
    EXPECT_EQ(std::tie(served.exit, served.out, served.err), std::tie(alone.exit, alone.out, alone.err));
  }
  EXPECT_EQ(repo.human({"--version"}).out, repo.human({"version"}).out);
  EXPECT_EQ(starts(), 1);
}

TEST_F(DaemonLife, TheStoreIsRepackedUnaskedWithAndWithoutIt) {
  for (const Checkout& checkout : {repo, without_daemon(box.repository("alone"))}) {
    const std::string task = checkout.create("Survives");
    const Path store = checkout.grite_dir() / "store.git";
    for (int i = 0; i < 25; ++i) {
      const std::string blob = git(store, {"hash-object", "-w", "--stdin"}, std::to_string(i));
      git(store, {"pack-objects", "-q", "objects/pack/pack"}, blob + "\n");
    }

    checkout.ok({"status"});

    wait_until("a repack", [&] {
      return std::distance(fs::directory_iterator(store / "objects/pack"), fs::directory_iterator()) < 10;
    });
    EXPECT_THAT(checkout.grite({"claim", task}), Exits(Exit::ok));
    EXPECT_THAT(checkout.grite({"doctor"}), Exits(Exit::ok));
  }
}

}  // namespace
}  // namespace grite::test
