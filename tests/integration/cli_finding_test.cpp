#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::AllOf;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class CliFinding : public ::testing::Test {
 protected:
  Args titles_of(const Args& command, const char* list = "tasks") const {
    const Json data = repo.ok(command);
    Args titles;
    for (const Json& task : data.at(list)) titles.push_back(task.at("title"));
    return titles;
  }
  Args found(const std::string& text) const { return titles_of({"task", "list", "--search", text}); }

  Sandbox box;
  const Checkout repo = box.repository().as("ann");
};

TEST_F(CliFinding, SearchFindsPartsOfWordsAndFollowsEdits) {
  const std::string task = repo.create("Softmax tail", {"--body", "say \"hi\" NEAR(a*) größe 日本語"});
  repo.create("Parser");
  for (const char* text : {"MAX ail", "x", "\"hi\"", "NEAR(a*)", "größe", "日本語"})
    EXPECT_THAT(found(text), ElementsAre("Softmax tail")) << text;
  EXPECT_THAT(found("softmax OR parser"), IsEmpty());
  EXPECT_THAT(titles_of({"task", "list", "--ready", "--search", "pars"}), ElementsAre("Parser"));

  repo.ok({"task", "update", task, "--title", "Layernorm"});
  EXPECT_THAT(found("softmax"), IsEmpty());
  EXPECT_THAT(found("norm größe"), ElementsAre("Layernorm"));
  repo.ok({"doctor"});
}

TEST_F(CliFinding, CreateWarnsOfANearTitleEvenIfItIsClosed) {
  repo.ok({"close", repo.create("Fix the softmax tail")});
  EXPECT_THAT(titles_of({"task", "create", "--title", "Fix the gelu tail"}, "similar"), IsEmpty());
  const Output twin = repo.human({"task", "create", "--title", "fixing softmax tails"});
  EXPECT_THAT(twin.err,
              AllOf(HasSubstr("duplicate"), HasSubstr("\"Fix the softmax tail\", which is closed")));
}

TEST_F(CliFinding, ABodyFromAWindowsFileIsTheSameAsOneFromAPipe) {
  write_file(repo.path() / "body.txt", std::string("\xff\xfe"
                                                   "a\0\r\0\n\0\xe9\0\r\0\n\0",
                                                   14));
  const std::string task = repo.create("Lexer", {"--body-file", "body.txt"});
  EXPECT_EQ(repo.task(task)["body"], "a\né");
  EXPECT_EQ(repo.grite({"task", "update", task, "--body-file", "-"}, "a\né\n").data["changed"], false);
  EXPECT_THAT(repo.grite({"task", "comment", task, "--body-file", "-"}, "seen"), Exits(0));
  EXPECT_THAT(repo.grite({"task", "comment", task, "--body-file", "missing"}), Exits(2));
  EXPECT_THAT(repo.grite({"task", "comment", task}), Exits(2));
}

TEST_F(CliFinding, TheTreeShowsASharedBranchOnce) {
  const std::string epic = repo.create("Epic");
  const std::string base = repo.create("Base");
  const std::string shared = repo.create("Shared", {"--blocked-by", base});
  repo.create("Left", {"--parent", epic, "--blocked-by", shared});
  repo.create("Right", {"--parent", epic, "--blocked-by", shared});
  repo.create("Alone");
  EXPECT_THAT(titles_of({"task", "dep", "tree"}),
              ElementsAre("Epic", "Left", "Shared", "Base", "Right", "Shared"));
  EXPECT_THAT(titles_of({"task", "dep", "tree", base, "--reverse", "--depth", "1"}),
              ElementsAre("Base", "Shared"));
}

TEST_F(CliFinding, AWordInBracketsStaysOneWord) {
  repo.ok({"claim", "path", "[a,b]", "--ttl", "1h", "c", "--", "-d"});
  const Json status = repo.ok({"status"});
  Args paths;
  for (const Json& claim : status.at("claims")) paths.push_back(claim.at("path"));
  EXPECT_THAT(paths, ::testing::UnorderedElementsAre("[a,b]", "c", "-d"));
}

TEST_F(CliFinding, PrimeStaysShortAndTellsOnlyTheCallersClaims) {
  const std::string prose(3000, 'w');
  for (int i = 0; i < 5; ++i) {
    const std::string task = repo.create(std::to_string(i) + prose);
    repo.ok({"claim", task});
    repo.ok({"task", "comment", task, "--body", "Note " + std::to_string(i) + prose});
    repo.create("Ready " + std::to_string(i) + prose);
  }
  const std::string text = repo.human({"prime"}).out;
  EXPECT_THAT(text, AllOf(HasSubstr("and 2 more"), HasSubstr("Note 4"), HasSubstr("Ready 0"),
                          HasSubstr("grite close ID")));
  EXPECT_LT(text.size(), 1300U);
  EXPECT_THAT(repo.as("bob").ok({"prime"})["claims"], IsEmpty());
}

}  // namespace
}  // namespace grite::test
