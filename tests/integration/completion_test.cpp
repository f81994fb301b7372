#include <filesystem>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"
#include "tests/support/text.h"

namespace grite::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::IsEmpty;
using ::testing::IsSupersetOf;
using ::testing::Not;

/// Calls the function that bash would, with the line broken up as readline does.
constexpr const char* kBashTab = R"sh(
source <(grite completion bash)
COMP_LINE=$1 COMP_POINT=${#1}
read -ra COMP_WORDS <<<"${1//=/ = }"
[[ $1 != *' ' ]] || COMP_WORDS+=('')
COMP_CWORD=$((${#COMP_WORDS[@]} - 1))
if [[ $1 == 'git '* ]]; then _git_grite; else _grite; fi
for word in "${COMPREPLY[@]}"; do echo "$word"; done
)sh";

/// Types the line and a tab into a zsh on a terminal, and prints the line's last word as it then stands.
constexpr const char* kZshTab = R"sh(
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell 'autoload compinit; compinit -u -D; source <(grite completion zsh); bindkey -e'
zpty -w shell 'tell() { print -r -- ${${(z)BUFFER}[-1]} >~/told; exit }; zle -N tell; bindkey "^T" tell; echo READY$?'
zpty -r shell output '*READY0*'
zpty -wn shell "$1"$'\t\x14'
while zpty -r shell output; do :; done
cat ~/told
)sh";

class Completing : public ::testing::Test {
 protected:
  static Args first_words(const std::string& text) {
    Args words;
    for (const std::string& line : lines_in(text)) words.push_back(line.substr(0, line.find_first_of(" \t")));
    return words;
  }
  static bool has_shell(const std::string& name) {
    return run({{"sh", "-c", "command -v " + name}}).exit == 0;
  }

  Args in_shell(Args argv) const {
    const Env env = {{"PATH", path_with(grite_program().parent_path())}, {"TERM", "dumb"}};
    const Output output = run({std::move(argv), repo.path(), env});
    EXPECT_EQ(output.err, "");
    return first_words(output.out);
  }
  Args bash(const std::string& line) const { return in_shell({"bash", "-c", kBashTab, "bash", line}); }
  Args zsh(const std::string& line) const {
    return in_shell({"timeout", "60", "zsh", "-fc", kZshTab, "zsh", line});
  }
  Args fish(const std::string& line) const {
    return in_shell(
        {"fish", "--no-config", "-c", "grite completion fish | source; complete -C $argv[1]", line});
  }
  std::string kind(Args words) const {
    words.insert(words.begin(), {"completion", "candidates", "--"});
    return repo.ok(words).at("kind");
  }

  Sandbox box;
  Checkout repo = box.repository();
};

TEST_F(Completing, BashOffersCommandsOptionsAndChoicesOfEveryProgram) {
  EXPECT_THAT(bash("grite "), IsSupersetOf({"claim", "task", "mine", "kernel", "repair", "experiment"}));
  EXPECT_THAT(bash("grite repair"), ElementsAre("repair")) << "repair-agent is hidden";
  EXPECT_THAT(bash("grite --actor task task label "), ElementsAre("add", "remove"));
  EXPECT_THAT(bash("grite help kernel ver"), ElementsAre("verify"));
  EXPECT_THAT(bash("grite task list --state "), ElementsAre("all", "closed", "open"));
  EXPECT_THAT(bash("grite task list --state=c"), ElementsAre("closed"));
  EXPECT_THAT(bash("grite kernel verify k.cu --backend c"), ElementsAre("cpu"));
  EXPECT_THAT(bash("grite task create --title x --label y --"), Not(Contains("--title")));
  EXPECT_THAT(bash("grite task create --title x --label y --la"), ElementsAre("--label"));
  EXPECT_THAT(bash("grite run -- agent --"), IsEmpty());
  EXPECT_EQ(kind({"kernel", "verify", ""}), "files");
  EXPECT_EQ(kind({"status", "-C", ""}), "folders");
  EXPECT_EQ(kind({"task", "create", "--title", ""}), "words");
}

TEST_F(Completing, TasksAreOfferedWhereATaskMayStand) {
  const std::string open = repo.create("Open").substr(0, 8);
  const std::string closed = repo.create("Closed").substr(0, 8);
  repo.ok({"close", closed});
  box.repository("other");
  EXPECT_THAT(bash("grite close "), ElementsAre(open));
  EXPECT_THAT(bash("grite close " + open + " "), IsEmpty());
  EXPECT_THAT(bash("grite claim "), IsSupersetOf(Args{"path", "task", open}));
  EXPECT_THAT(bash("grite task reopen "), Contains(closed));
  EXPECT_THAT(bash("grite task show " + closed.substr(0, 7)), ElementsAre(closed));
  EXPECT_THAT(bash("git -c a=b grite task create --blocked-by "), ElementsAre(open));
  EXPECT_THAT(bash("git -C ../other grite close "), IsEmpty());
}

TEST_F(Completing, ItNeitherStartsALogNorFetches) {
  const Checkout first = box.joined_clone("first");
  const Checkout joined = box.joined_clone("joined");
  const Checkout fresh = box.clone("fresh");
  first.create("Only on the remote");
  first.ok({"sync"});
  EXPECT_THAT(bash("grite -C ../joined close "), IsEmpty());
  EXPECT_THAT(bash("grite -C ../fresh close "), IsEmpty());
  EXPECT_FALSE(exists(fresh.grite_dir()));
  joined.ok({"sync"});
  EXPECT_EQ(bash("grite -C ../joined close ").size(), 1);
}

TEST_F(Completing, TitlesAndAliasesStayText) {
  write_file(box / "backlog.jsonl", R"json({"id":"x-1","title":"$(touch hit) `touch hit`\u001b[2J\nx-2 more"}
{"id":"x-$(touch${IFS}hit)","title":"Odd"}
)json");
  repo.ok({"import", box / "backlog.jsonl"});
  EXPECT_EQ(repo.human({"completion", "candidates", "--", "close", "x"}).out,
            "words\nx-1 $(touch hit) `touch hit` x-2 more\n");
  EXPECT_THAT(bash("grite close x"), ElementsAre("x-1"));
  if (has_shell("zsh")) zsh("grite close x");
  if (has_shell("fish")) fish("grite close x");
  EXPECT_FALSE(exists(repo.path() / "hit"));
}

TEST_F(Completing, ZshCompletesTasksChoicesAndFiles) {
  if (!has_shell("zsh")) GTEST_SKIP() << "zsh is not installed";
  const std::string task = repo.create("Fix: the tail").substr(0, 8);
  EXPECT_THAT(zsh("git grite close "), ElementsAre(task));
  EXPECT_THAT(zsh("grite task list --state=c"), ElementsAre("--state=closed"));
  EXPECT_THAT(zsh("grite import READ"), ElementsAre("README.md"));
}

TEST_F(Completing, FishOffersTasksCommandsChoicesAndFiles) {
  if (!has_shell("fish")) GTEST_SKIP() << "fish is not installed";
  const std::string task = repo.create("Fix the tail").substr(0, 8);
  EXPECT_THAT(fish("grite close "), ElementsAre(task));
  EXPECT_THAT(fish("git -C . grite task li"), ElementsAre("list"));
  EXPECT_THAT(fish("grite task list --state=c"), ElementsAre("--state=closed"));
  EXPECT_THAT(fish("grite kernel verify READ"), ElementsAre("README.md"));
}

}  // namespace
}  // namespace grite::test
