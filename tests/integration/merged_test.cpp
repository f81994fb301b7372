#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::ElementsAre;
using ::testing::IsEmpty;

class Merged : public ::testing::Test {
 protected:
  /// Does the task on a new branch of `where`, submits it, and goes back to main.
  static void submit_on(const Checkout& where, const std::string& branch, const std::string& task) {
    where.ok({"claim", task});
    where.git({"switch", "-qc", branch});
    where.commit(branch + ".txt", branch);
    where.ok({"submit", task});
    where.git({"switch", "-q", "main"});
  }
  static Args closed_by(const Checkout& where) {
    const Json data = where.ok({"close", "--merged"});
    Args ids;
    for (const Json& task : data.at("tasks")) ids.push_back(task.at("id"));
    return ids;
  }

  Sandbox box;
};

TEST_F(Merged, OnlyWorkThatReachedTheDefaultBranchIsClosed) {
  const Checkout dev = box.joined_clone("dev");
  const Checkout ci = box.joined_clone("ci");
  const std::string first = dev.create("Lexer");
  const std::string dependent = dev.create("Parser", {"--blocked-by", first});
  submit_on(dev, "lexer", first);
  submit_on(dev, "linker", dev.create("Linker"));
  EXPECT_THAT(closed_by(ci), IsEmpty());

  dev.git({"push", "-q", "origin", "lexer:main"});
  ci.git({"fetch", "-q"});
  EXPECT_THAT(closed_by(ci), ElementsAre(first));
  EXPECT_EQ(ci.task(dependent)["ready"], true);
  EXPECT_EQ(ci.ok({"close", "--merged"})["waiting"], 1);
}

TEST_F(Merged, ATrailerStandsForASquashButNotForTheNextRoundOfWork) {
  const Checkout repo = box.repository();
  const std::string task = repo.create("Lexer");
  submit_on(repo, "first", task);
  repo.git({"merge", "-q", "--squash", "first"});
  repo.git({"commit", "-qm", "Squash\n\n    grite-task: ffff0000, " + task.substr(0, 8) + "\n\nAnd more"});
  EXPECT_THAT(closed_by(repo), ElementsAre(task));

  repo.ok({"task", "reopen", task});
  submit_on(repo, "second", task);
  EXPECT_THAT(closed_by(repo), IsEmpty());
}

TEST_F(Merged, WorkDoneRightOnMainWaitsForItsPush) {
  const Checkout dev = box.joined_clone("dev");
  const std::string task = dev.create("Lexer");
  dev.commit("lexer.txt", "done");
  dev.ok({"submit", task});
  EXPECT_THAT(closed_by(dev), IsEmpty());
  dev.git({"push", "-q", "origin", "main"});
  EXPECT_THAT(closed_by(dev), ElementsAre(task));
}

TEST_F(Merged, ItTakesNoIdAndAPlainCloseStillNeedsOne) {
  const Checkout repo = box.repository();
  EXPECT_THAT(repo.grite({"close", "--merged", repo.create("Lexer")}), Exits(2));
  EXPECT_THAT(repo.grite({"close", "--merged", "--branch", "--all"}), Exits(2));
  EXPECT_THAT(repo.grite({"close"}), Exits(2));
}

}  // namespace
}  // namespace grite::test
