#include "tests/e2e/story.h"

namespace grite::test {
namespace {

using testing::AllOf;
using testing::HasSubstr;
using testing::SizeIs;

class Handover : public testing::Test {
 protected:
  Sandbox box;
  Checkout bob = box.repository().as("bob");
  Checkout alice = box.worktree(bob, "parser-fix").as("alice");
  std::string task = bob.create("Fix the parser");
};

TEST_F(Handover, AFirstClaimHasNone) {
  EXPECT_EQ(alice.ok({"claim", task}).at("handover"), nullptr);
}

TEST_F(Handover, TheNextClaimantSeesTheNoteTheBranchAndTheFailedCheck) {
  bob.git({"config", "check.unit.command", "echo line 7 is wrong; false"});
  bob.ok({"task", "update", task, "--check", "unit"});
  alice.ok({"claim", task});
  EXPECT_THAT(alice.grite({"close", task}), Exits(Exit::check_failed));
  alice.ok({"release", task, "--note", "It is the mask"});

  const auto tells_all = AllOf(HasSubstr("It is the mask"), HasSubstr("alice held it on branch parser-fix"),
                               HasSubstr("line 7 is wrong"));
  EXPECT_THAT(bob.human({"task", "show", task}).out, tells_all);
  EXPECT_THAT(bob.human({"claim", "task"}).out, tells_all);
}

TEST_F(Handover, ItSaysHowTheLastClaimEnded) {
  claim_and_let_expire(alice, task);
  const Json holder = bob.ok({"claim", task}).at("handover").at("last_holder");
  EXPECT_EQ(holder.at("actor_name"), "alice");
  EXPECT_EQ(holder.at("worktree"), "parser-fix");
  EXPECT_EQ(holder.at("ended"), "expired");

  alice.ok({"release", "--force", task});
  EXPECT_EQ(alice.ok({"claim", task}).at("handover").at("last_holder").at("ended"), "forced");
}

TEST_F(Handover, AReopenedSubmitComesWithNext) {
  alice.ok({"claim", task});
  alice.ok({"submit", task, "--url", "https://example.com/pull/7"});
  EXPECT_EQ(bob.ok({"task", "show", task}).at("handover").at("reopened_submit"), nullptr);
  bob.ok({"task", "reopen", task});

  const Json next = bob.ok({"close", bob.create("Other"), "--next"}).at("next");

  EXPECT_EQ(next.at("handover").at("reopened_submit").at("url"), "https://example.com/pull/7");
}

TEST_F(Handover, OnlyTheNewestNotesArePassedOn) {
  for (const char* note : {"1", "2", "3", "4"}) {
    alice.ok({"claim", task});
    alice.ok({"release", task, "--note", note});
  }
  const Json notes = bob.ok({"claim", task}).at("handover").at("notes");
  ASSERT_THAT(notes, SizeIs(3));
  EXPECT_EQ(notes.back().at("note"), "4");
}

TEST_F(Handover, AnImportedTaskShowsItsDesignCriteriaAndNotes) {
  write_file(box / "issues.jsonl", R"({"id":"bd-1","title":"Cache it","status":"open","design":"Use a ring",)"
                                   R"("acceptance_criteria":"No misses","notes":"Tried a heap"})");
  bob.ok({"import", (box / "issues.jsonl").string(), "--format", "beads"});

  const auto tells_all = AllOf(HasSubstr("Use a ring"), HasSubstr("No misses"), HasSubstr("Tried a heap"));
  EXPECT_THAT(bob.human({"task", "show", "bd-1"}).out, tells_all);
  EXPECT_THAT(bob.human({"claim", "bd-1"}).out, tells_all);
}

}  // namespace
}  // namespace grite::test
