#include <gmock/gmock.h>

#include "grite/commands/command_line.h"
#include "grite/commands/help.h"
#include "grite/commands/table.h"
#include "tests/support/checkout.h"
#include "tests/support/environment.h"

namespace grite {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;
using Words = std::vector<std::string>;

Call call_of(const Words& words) {
  return parse(split_command_line(words));
}

/// The message and the hint.
std::string complaint(const Words& words) {
  try {
    call_of(words);
  } catch (const Error& error) {
    EXPECT_EQ(error.exit(), Exit::bad_input);
    return error.what() + ("\n" + error.hint());
  }
  return "accepted";
}

/// The commands of an example, split as a shell would.
std::vector<Words> shell_commands(std::string_view line) {
  Words words(1);
  bool quoted = false;
  for (const char c : line) {
    if (c == '"')
      quoted = !quoted;
    else if (c == ' ' && !quoted)
      words.emplace_back();
    else
      words.back() += c;
  }
  std::vector<Words> commands(1);
  for (const std::string& word : words) {
    if (word == "&&" || word == "||")
      commands.emplace_back();
    else if (word != "grite")
      commands.back().push_back(word);
  }
  return commands;
}

TEST(Parser, GlobalFlagsGoAnywhere) {
  const Call call =
      call_of({"-C", "task", "task", "--json", "label", "--actor=ann", "add", "ab", "--label", "x", "-Csub"});
  EXPECT_EQ(call.command.name, "task label add");
  EXPECT_THAT(call.arguments.all("-C"), ElementsAre("task", "sub"));
  EXPECT_EQ(call.arguments.get("--actor"), "ann");
  EXPECT_EQ(call.arguments.get("id"), "ab");
  EXPECT_TRUE(call.arguments.has("--json"));
}

TEST(Parser, AValueIsTakenAsItStands) {
  for (const std::string value :
       {"", "-", "--", "-x", "--json", "--help", "-h", "a=b", "[a,b]", "%%", "++", "{}", " a ", "\"a\""}) {
    for (const Words& body : {Words{"--body", value}, Words{"--body=" + value}}) {
      Words words = {"task", "create"};
      words.insert(words.end(), body.begin(), body.end());
      words.insert(words.end(), {"--title", "t"});
      const Call call = call_of(words);
      EXPECT_EQ(call.arguments.text("--body"), value);
      EXPECT_FALSE(split_command_line(words).json);
    }
  }
}

TEST(Parser, ARepeatedOptionTakesOneValueEachTime) {
  const Call call = call_of({"task", "label", "add", "--label", "[a,b]", "ab", "--label", "-c"});
  EXPECT_THAT(call.arguments.all("--label"), ElementsAre("[a,b]", "-c"));
  EXPECT_EQ(call.arguments.get("id"), "ab");
}

TEST(Parser, PositionalsMayStandAmongOptionsAndAfterTwoDashes) {
  EXPECT_THAT(call_of({"release", "a", "--force", "b", "--note", "n", "c"}).arguments.all("id"),
              ElementsAre("a", "b", "c"));
  EXPECT_EQ(call_of({"import", "--", "--odd.jsonl"}).arguments.get("file"), "--odd.jsonl");
  EXPECT_EQ(call_of({"import", "-"}).arguments.get("file"), "-");
}

TEST(Parser, ClaimIsShortForClaimTask) {
  EXPECT_EQ(call_of({"claim", "ab"}).arguments.get("id"), "ab");
  EXPECT_EQ(call_of({"claim", "task", "ab"}).arguments.get("id"), "ab");
  EXPECT_FALSE(call_of({"claim", "task"}).arguments.has("id"));
}

TEST(Parser, AnEmptyIdClaimsNothing) {
  EXPECT_THAT(complaint({"claim", "task", ""}), HasSubstr("ID cannot be"));
  EXPECT_THAT(complaint({"claim", ""}), HasSubstr("ID cannot be"));
}

TEST(Parser, ASlipGetsASuggestion) {
  EXPECT_THAT(complaint({"cliam", "task"}), HasSubstr("did you mean `grite claim`?"));
  EXPECT_THAT(complaint({"task", "lst"}), HasSubstr("did you mean `grite task list`?"));
  EXPECT_THAT(complaint({"list"}), HasSubstr("did you mean `grite task list`?"));
  EXPECT_THAT(complaint({"task", "close", "ab"}), HasSubstr("did you mean `grite close`?"));
  EXPECT_THAT(complaint({"close", "ab", "--reasn", "x"}), HasSubstr("did you mean --reason?"));
  EXPECT_THAT(complaint({"task", "dep"}), HasSubstr("add, remove"));
}

TEST(Parser, EachFaultIsNamed) {
  EXPECT_THAT(complaint({"task", "create"}), HasSubstr("needs --title"));
  EXPECT_THAT(complaint({"task", "create", "--title"}), HasSubstr("--title needs a value"));
  EXPECT_THAT(complaint({"task", "create", "--title", "a", "--title", "b"}), HasSubstr("more than once"));
  EXPECT_THAT(complaint({"task", "create", "--title", "\xff"}), HasSubstr("not UTF-8"));
  EXPECT_THAT(complaint({"task", "create", "--title", "a", "--priority", "5"}), HasSubstr("from 0"));
  EXPECT_THAT(complaint({"task", "list", "--limit", "-1"}), HasSubstr("whole number"));
  EXPECT_THAT(complaint({"task", "list", "--state", "done"}), HasSubstr("open, closed, all"));
  EXPECT_THAT(complaint({"claim", "task", "--ttl", "0"}), HasSubstr("above 0"));
  EXPECT_THAT(complaint({"close", "a", "b"}), HasSubstr("unexpected argument \"b\""));
  EXPECT_THAT(complaint({"close", "a", "--force=false"}), HasSubstr("takes no value"));
}

TEST(Table, EveryCommandIsWholeAndItsExamplesParse) {
  for (const Command* command : commands_under("")) {
    SCOPED_TRACE(command->name);
    EXPECT_TRUE(command->handler != nullptr && command->render != nullptr);
    EXPECT_FALSE(command->summary.empty() || command->returns.empty() || command->examples.empty());
    for (const Example& example : command->examples) {
      EXPECT_EQ(call_of(shell_commands(example.line).back()).command.name, command->name);
    }
  }
}

TEST(Table, TheReferencePageIsCurrent) {
  // Only the program has the areas that its main adds.
  const test::Checkout anywhere(test::source_file("docs/cli.md").parent_path());
  EXPECT_EQ(test::read_file(test::source_file("docs/cli.md")), anywhere.human({"help", "--markdown"}).out)
      << "run: grite help --markdown > docs/cli.md";
}

}  // namespace
}  // namespace grite
