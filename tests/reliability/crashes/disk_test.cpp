#include <fmt/format.h>
#include <sched.h>
#include <sys/mount.h>
#include <unistd.h>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

/// Gives this process and its children mounts of their own. False where that is not allowed.
bool enter_mount_namespace() {
  const std::string user = fmt::format("{0} {0} 1", getuid());
  const std::string group = fmt::format("{0} {0} 1", getgid());
  if (unshare(CLONE_NEWNS) != 0) {
    if (unshare(CLONE_NEWUSER | CLONE_NEWNS) != 0) return false;
    try {
      write_file("/proc/self/setgroups", "deny");
      write_file("/proc/self/uid_map", user);
      write_file("/proc/self/gid_map", group);
    } catch (const std::runtime_error&) {
      return false;
    }
  }
  return mount(nullptr, "/", nullptr, MS_REC | MS_PRIVATE, nullptr) == 0;
}

/// A clone whose grite folder is a small disk. The parameter is GRITE_NO_DAEMON.
class SmallDisk : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    std::filesystem::create_directory(disk);
    if (!enter_mount_namespace() || mount("tmpfs", disk.c_str(), "tmpfs", 0, "size=8m,mode=755") != 0)
      GTEST_SKIP() << "mounting is not allowed here";
    alice.ok({"sync"});
    task = alice.create("Fix the parser");
  }

  void TearDown() override {
    alice.grite({"daemon", "stop"});
    while (umount2(disk.c_str(), MNT_DETACH) == 0) {
    }
  }

  void leave_free(std::uintmax_t pages) const {
    std::filesystem::remove(disk / "filler");
    write_file(disk / "filler", std::string(std::filesystem::space(disk).available - pages * 4096, 'x'));
  }

  Sandbox box;
  Checkout alice = box.clone("alice").as("alice").with("GRITE_NO_DAEMON", GetParam());
  Path disk = alice.grite_dir();
  std::string task;
};

TEST_P(SmallDisk, WhenFullRefusesWritesServesReadsAndLosesNothing) {
  const Checkout bob = box.joined_clone("bob");
  std::vector<std::string> created = {task};
  std::vector<std::string> claimed;
  int refused = 0;

  for (const int pages : {0, 1, 3, 9, 12, 20, 40, 200}) {
    SCOPED_TRACE(fmt::format("{} pages free", pages));
    std::filesystem::remove(disk / "filler");
    const std::string wanted = alice.create("To be claimed");
    bob.create("News");
    if (pages % 3 == 0) bob.ok({"sync"});
    for (const Args& line :
         {Args{"task", "create", "--title", "Late"}, Args{"claim", wanted}, Args{"sync"}}) {
      leave_free(pages);
      const Reply reply = alice.grite(line);
      if (reply.exit == 0 && line[0] == "task") created.push_back(reply.data.at("task").at("id"));
      if (reply.exit == 0 && line[0] == "claim") claimed.push_back(wanted);
      if (reply.exit == 0) continue;
      ++refused;
      EXPECT_THAT(reply,
                  testing::AnyOf(Fails(Exit::environment, "space"), Fails(Exit::environment, "doctor")));
    }
    EXPECT_THAT(alice.grite({"task", "show", created.back()}), Exits(Exit::ok));
  }

  std::filesystem::remove(disk / "filler");
  EXPECT_GE(refused, 3);
  EXPECT_THAT(claimed, testing::Not(testing::IsEmpty()));
  sync_all({alice, bob});
  for (const std::string& id : created) EXPECT_THAT(bob.grite({"task", "show", id}), Exits(Exit::ok));
  for (const std::string& id : claimed) EXPECT_THAT(bob.grite({"claim", id}), Exits(Exit::conflict));
  EXPECT_THAT(alice.grite({"doctor"}), Exits(Exit::ok));
}

TEST_P(SmallDisk, WhenReadOnlyServesReadsAndSaysWhyItCannotWrite) {
  const std::string digest = alice.digest();
  for (const bool has_view : {true, false}) {
    if (!has_view) std::filesystem::remove(disk / "view.db");
    ASSERT_EQ(mount(disk.c_str(), disk.c_str(), nullptr, MS_BIND, nullptr), 0);
    ASSERT_EQ(mount(nullptr, disk.c_str(), nullptr, MS_REMOUNT | MS_BIND | MS_RDONLY, nullptr), 0);
    const Checkout reader = alice.with("GRITE_NO_DAEMON", has_view ? "1" : GetParam());

    EXPECT_EQ(reader.digest(), digest);
    EXPECT_THAT(reader.human({"task", "list"}).out, testing::HasSubstr("Fix the parser"));
    EXPECT_THAT(reader.grite({"task", "create", "--title", "No"}), Fails(Exit::environment, "permissions"));
    EXPECT_THAT(reader.grite({"claim", task}), Fails(Exit::environment, "permissions"));

    ASSERT_EQ(umount2(disk.c_str(), MNT_DETACH), 0);
  }
  EXPECT_THAT(alice.grite({"claim", task}), Exits(Exit::ok));
}

INSTANTIATE_TEST_SUITE_P(Disk, SmallDisk, testing::Values("0", "1"),
                         [](const auto& run) { return run.index == 0 ? "WithDaemon" : "OneShot"; });

}  // namespace
}  // namespace grite::test
