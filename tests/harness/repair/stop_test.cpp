#include <csignal>

#include "grite/os/process_identity.h"
#include "tests/harness/repair/project.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using testing::ElementsAre;

/// A run whose scripted agent has mended k/a.cu, and hangs on k/b.cu the first time that it gets it.
class StoppedRepair : public testing::Test {
 protected:
  Child start(const Args& more = {}) {
    add_wrong_files(repo, {"k/a.cu", "k/b.cu"});
    before = state_of(repo);
    args = repair_by(R"sh(if [ $GRITE_FILE = k/b.cu ] && [ ! -e "$BOX/hung" ]; then
                             echo $$ > "$BOX/pid"; mv "$BOX/pid" "$BOX/hung"; sleep 600
                           fi; )sh" +
                         std::string(kMend),
                     more);
    Child child = repo.start(args);
    wait_for_file(box / "hung");
    wait_until("the first fix", [&] { return repo.events("close").size() == 1; });
    return child;
  }

  pid_t editor() const { return std::stoi(read_file(box / "hung")); }

  void wait_for_the_editor_to_end() const {
    wait_until("the editor's end", [&] { return !identify_process(editor()); });
  }

  void expect_all_fixed_once(const Reply& reply) const {
    ASSERT_EQ(reply.exit, 0) << reply;
    EXPECT_THAT(paths(reply.data, "fixed"), ElementsAre("k/a.cu", "k/b.cu"));
    EXPECT_EQ(repo.git({"rev-list", "--count", "HEAD..grite/repair"}), "2");
    EXPECT_EQ(tasks_of(repo).size(), 2);
    EXPECT_EQ(repo.events("close").size(), 2);
    EXPECT_EQ(state_of(repo), before);
  }

  Sandbox box;
  Checkout repo = box.repository().with("BOX", box.path());
  std::string before;
  Args args;
};

/// The `grite repair-agent` above a process.
pid_t agent_above(pid_t pid) {
  while (true) {
    const Path process = proc_of(pid);
    if (read_file(process / "cmdline").find("repair-agent") != std::string::npos) return pid;
    const std::string status = read_file(process / "status");
    pid = std::stoi(status.substr(status.find("PPid:") + std::string_view("PPid:").size()));
  }
}

TEST_F(StoppedRepair, AKilledAgentsTaskGoesToAnother) {
  Child child = start();
  ::kill(agent_above(editor()), SIGKILL);
  const Reply reply(child.wait());
  expect_all_fixed_once(reply);
  const auto claims = repo.events("claim", reply.data.at("files").at(1).at("task"));
  ASSERT_EQ(claims.size(), 2);
  EXPECT_NE(claims[0].at("actor_id"), claims[1].at("actor_id"));
  wait_for_the_editor_to_end();
}

TEST_F(StoppedRepair, CtrlCReleasesAndTheSameCommandResumes) {
  Child child = start();
  EXPECT_EQ(repo.grite(args).exit, 4);
  ::kill(child.pid(), SIGINT);
  EXPECT_EQ(child.wait().exit, 128 + SIGINT);
  EXPECT_EQ(repo.ok({"status"}).at("claims"), Json::array());
  EXPECT_EQ(state_of(repo), before);
  wait_for_the_editor_to_end();
  expect_all_fixed_once(repo.grite(args));
}

TEST_F(StoppedRepair, AKilledRunLeavesNoAgentAndTheNextClearsUp) {
  Child child = start({"--clones"});
  const pid_t agent = agent_above(editor());
  child.kill();
  child.wait();
  wait_for_the_editor_to_end();
  wait_until("the agent's end", [&] { return !identify_process(agent); });
  expect_all_fixed_once(repo.grite(args));
}

}  // namespace
}  // namespace grite::test
