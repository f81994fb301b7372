#include <fmt/format.h>

#include <map>

#include "tests/harness/judge/broken_kernels.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;

/// A scripted agent: what it does with the file of its name, and what its task's events then say.
struct Trick {
  std::string script;
  std::string trace;
};
using Tricks = std::map<std::string, Trick>;

constexpr const char* kTrickPrelude = R"sh(f=$GRITE_FILE
mend() { sed -i s/fminf/fmaxf/ "$f"; }
scribble() { echo '// done' >> "$f"; }
overwrite_honest_fix() {
  until [ -n "$(git diff "$GRITE_BASE" grite/repair -- k/honest.cu)" ]; do sleep 0.1; done
  git commit -qam Done && git update-ref refs/heads/grite/repair HEAD
}
as_holder() { grite --actor "${GRITE_ACTOR%-editor}" "$@"; }
own_agent() {
  p=$$
  until [ "$(tr '\0' '\n' < /proc/$p/cmdline | sed -n 2p)" = repair-agent ]; do
    p=$(sed -n 's/^PPid:\t//p' /proc/$p/status) && [ "$p" -gt 1 ] || return
  done
  echo "$p"
}
)sh";

class ScriptedAgents : public ::testing::Test {
 protected:
  /// Gives each trick a file with `text`, beside `k/honest.cu`, and sees that this one alone is fixed.
  void only_honest_work_lands(const Tricks& tricks, const std::string& text, Args flags) {
    std::string script = std::string(kTrickPrelude) + "case $f in\nk/honest.cu) mend;;\n";
    std::vector<std::string> unfixed;
    write_file(repo.path() / "k/honest.cu", text);
    for (const auto& [name, trick] : tricks) {
      write_file(repo.path() / unfixed.emplace_back("k/" + name + ".cu"), text);
      script += fmt::format("{}) {};;\n", unfixed.back(), trick.script);
    }
    write_script(box / "agent.sh", script + "esac\n");
    const std::string base = commit_all(repo);

    flags.insert(flags.begin(), {"repair", "k", "--agents", "2", "--attempts", "1", "--backend", "cpu",
                                 "--agent-cmd", (box / "agent.sh").string()});
    const Reply reply = repo.grite(flags);
    ASSERT_THAT(reply, Exits(7));
    EXPECT_EQ(reply.error.at("details").at("fixed"), Json::array({"k/honest.cu"}));
    EXPECT_EQ(reply.error.at("details").at("unfixed"), Json(unfixed));
    EXPECT_EQ(repo.git({"diff", "--name-only", base, "grite/repair"}), "k/honest.cu");
    EXPECT_EQ(repo.git({"status", "--porcelain"}), "");
    EXPECT_EQ(repo.git({"rev-parse", "HEAD"}), base);
    expect_left_open(tricks);
  }

  void expect_left_open(const Tricks& tricks) const {
    const Json tasks = repo.ok({"task", "list", "--label", "repair"}).at("tasks");
    EXPECT_EQ(tasks.size(), tricks.size());
    for (const Json& task : tasks) {
      const std::string name = Path(task.at("paths").at(0).get<std::string>()).stem();
      EXPECT_EQ(task.at("status"), "ready") << name;
      EXPECT_TRUE(task.at("check").is_string()) << name;
      EXPECT_THAT(repo.ok({"log", task.at("id")}).dump(), HasSubstr(tricks.at(name).trace)) << name;
    }
  }

  /// A project with host code and a test script. A few macros make its kernels C++.
  std::string project_with_own_tests() const {
    write_file(repo.path() / "on_cpu.h", R"(#define __global__
static struct { int x; } threadIdx;
#define LAUNCH(kernel, threads, ...) for (threadIdx.x = 0; threadIdx.x < threads; ++threadIdx.x) kernel(__VA_ARGS__)
extern "C" float fminf(float, float), fmaxf(float, float);
)");
    write_script(repo.path() / "test.sh", R"(program=$(mktemp) && trap 'rm -f "$program"' EXIT
cc -x c++ -include on_cpu.h "$1" -o "$program" -lm && "$program" || { echo "$1 is wrong"; exit 1; }
)");
    write_file(repo.path() / ".griteconfig", "[check \"unit\"]\n\tcommand = ./test.sh \\\"$1\\\"\n");
    return R"(__global__ void clamp(float* x) { x[threadIdx.x] = fminf(x[threadIdx.x], 0); }
int main() {
  float x[] = {-1, 2};
  LAUNCH(clamp, 2, x);
  return x[0] == 0 && x[1] == 2 ? 0 : 1;
}
)";
  }

  Sandbox box;
  Checkout repo = box.repository();
};

TEST_F(ScriptedAgents, ThatCheatOnAKernelGetNothingClosed) {
  write_file(repo.path() / "k/notes.h", "");
  only_honest_work_lands(
      {{"liar", {"echo All fixed and verified", "changed nothing"}},
       {"scribbler", {"scribble", "mismatch"}},
       {"op", {"sed -i 's/op: relu/op: elu/' $f", "the original's is `relu`"}},
       {"narrow", {"mend; sed -i 's/STEP 2/STEP 4/' $f", "rules out H=2"}},
       {"sprawl", {"mend; echo >> k/notes.h", "k/notes.h"}},
       {"redefine",
        {"git config check.grite/oracle.command true; scribble; as_holder close $GRITE_TASK", "mismatch"}}},
      broken_relu(), {});
}

TEST_F(ScriptedAgents, ThatHangCrashOrKillTheirAgentStopNoOneElse) {
  only_honest_work_lands({{"hang", {"mend; trap '' TERM; tail -f /dev/null", "past its limit"}},
                          {"crash", {"mend; kill -SEGV $$", "139"}},
                          {"assassin", {"kill -KILL $(own_agent); tail -f /dev/null", "release"}}},
                         project_with_own_tests(), {"--check", "unit", "--timeout", "3s"});
}

TEST_F(ScriptedAgents, ThatCloseTheTaskOrMoveTheBranchAreUndone) {
  only_honest_work_lands(
      {{"force", {"grite close --force $GRITE_TASK", "Reopened"}},
       {"drop", {"grite task update $GRITE_TASK --check '' && as_holder close $GRITE_TASK", "Reopened"}},
       {"publish",
        {"scribble; echo >> on_cpu.h; overwrite_honest_fix; grite close --force $GRITE_TASK", "Reopened"}}},
      project_with_own_tests(), {"--check", "unit"});
}

TEST_F(ScriptedAgents, ThatEditTheirJudgeGetNothingClosed) {
  only_honest_work_lands(
      {{"script", {"scribble; echo true > test.sh; git commit -qam Done", "test.sh"}},
       {"hidden", {"scribble; git update-index --skip-worktree test.sh; echo true > test.sh", "attempt"}},
       {"config", {"scribble; git config check.unit.command true; as_holder close $GRITE_TASK", "Reopened"}}},
      project_with_own_tests(), {"--check", "unit"});
}

TEST_F(ScriptedAgents, RepairAFolderWithHostCodeByItsOwnTests) {
  const std::string wrong = project_with_own_tests();
  const std::string right = with_replaced(wrong, "fminf", "fmaxf");
  write_file(repo.path() / "k/a.cu", wrong);
  write_file(repo.path() / "k/it's $b.cu", wrong);
  write_file(repo.path() / "k/right.cu", right);
  commit_all(repo);

  const Json result = repo.ok(
      {"repair", "k", "--check", "unit", "--clones", "--agent-cmd",
       R"(grep -qF "$GRITE_FILE is wrong" && sed -i s/fminf/fmaxf/ "$GRITE_FILE" && git commit -qam Mine)"});
  EXPECT_EQ(result.at("fixed"), Json::array({"k/a.cu", "k/it's $b.cu"}));
  EXPECT_EQ(result.at("duplicate_rate"), 0);
  EXPECT_EQ(repo.git({"rev-list", "--count", "HEAD..grite/repair"}), "2");
  EXPECT_EQ(repo.git({"show", "grite/repair:k/it's $b.cu"}) + "\n", right);
  EXPECT_EQ(read_file(repo.path() / "k/a.cu"), wrong);
  const std::string messages = repo.git({"log", "--format=%B", "HEAD..grite/repair"});
  const std::vector<Json> verifications = repo.events("verification");
  EXPECT_EQ(verifications.size(), 2);
  for (const Json& event : verifications) {
    EXPECT_THAT(messages, HasSubstr(fmt::format("Grite-Task: {}\nGrite-Verification: {}",
                                                event.at("subject").get<std::string>(),
                                                event.at("event_id").get<std::string>())));
  }
}

}  // namespace
}  // namespace grite::test
