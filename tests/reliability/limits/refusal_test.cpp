// A value at its limit is taken. One past it is refused, by name and under caps on memory and time.

#include "grite/event/limits.h"
#include "tests/reliability/limits/capped.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

class Limits : public testing::Test {
 protected:
  /// `attempt` brings a value of the given size.
  static void expect_limit(std::size_t limit, const std::function<Reply(std::size_t)>& attempt) {
    EXPECT_THAT(attempt(limit + 1), Fails(2, fmt::format("the limit is {}", limit)));
    EXPECT_THAT(attempt(limit), Exits(0));
  }

  /// The value is the last argument.
  void expect_limit(std::size_t limit, const Args& args) const {
    SCOPED_TRACE(fmt::format("{}", fmt::join(args, " ")));
    expect_limit(limit, [&](std::size_t size) {
      Args all = args;
      all.emplace_back(size, 'x');
      return capped(repo, all);
    });
  }

  Reply import(const std::string& format, const std::string& text) {
    const Path file = box / fmt::format("file-{}", ++files);
    write_file(file, text);
    return capped(repo, {"import", file, "--format", format});
  }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  int files = 0;
};

TEST_F(Limits, HoldForEachFlag) {
  const std::string task = repo.create("A task");
  for (const Args& command : {Args{"task", "create", "--title"},
                              {"task", "update", task, "--title"},
                              {"issue", "create", "--title"}})
    expect_limit(limits::kTitle, command);
  expect_limit(limits::kName, {"task", "create", "--title", "T", "--label"});
  expect_limit(limits::kName, {"task", "create", "--title", "T", "--check"});
  expect_limit(limits::kName, {"task", "label", "add", task, "--label"});
  expect_limit(limits::kName, {"task", "assign", "add", task, "--user"});
  expect_limit(limits::kPath, {"task", "create", "--title", "T", "--path"});
  expect_limit(limits::kPath, {"task", "update", task, "--check-arg"});
  expect_limit(limits::kPath, {"submit", task, "--url"});
  expect_limit(limits::kPath, {"claim", "path"});
}

TEST_F(Limits, HoldForABodyFromAFileOrAPipe) {
  const std::string task = repo.create("A task");
  expect_limit(limits::kBody, [&](std::size_t size) {
    write_file(box / "body", std::string(size, 'x'));
    return capped(repo, {"task", "update", task, "--body-file", box / "body"});
  });
  expect_limit(limits::kBody, [&](std::size_t size) {
    return capped(repo, {"task", "comment", task, "--body-file", "-"},
                  {.input = fmt::format("yes x | tr -d '\\n' | head -c {}", size)});
  });
  EXPECT_EQ(repo.task(task).at("body").get<std::string>().size(), limits::kBody);
}

TEST_F(Limits, ABodyThatGrowsSixfoldInJsonMeetsTheLimitOfAnEvent) {
  write_file(box / "body", std::string(limits::kBody, '\1'));
  EXPECT_THAT(capped(repo, {"task", "create", "--title", "T", "--body-file", box / "body"}),
              Fails(2, fmt::format("the limit is {}", limits::kEvent)));
  EXPECT_TRUE(repo.events("create").empty());
}

TEST_F(Limits, EndlessInputIsRefused) {
  const Caps little = {.memory_mib = 256, .input = "yes"};
  for (const char* source : {"-", "/dev/zero"}) {
    EXPECT_THAT(capped(repo, {"task", "create", "--title", "T", "--body-file", source}, little),
                Fails(2, "limit"));
  }
  EXPECT_THAT(capped(repo, {"import", "-"}, {.memory_mib = 2048, .cpu_seconds = 20, .input = "yes"}),
              Fails(2, "limit of 512 MiB"));
}

TEST_F(Limits, AFileOverTheLimitOfAnImportIsNotRead) {
  write_file(box / "huge", "");
  std::filesystem::resize_file(box / "huge", (std::size_t{512} << 20) + 1);
  for (const char* format : {"beads", "github", "csv", "markdown", "grite-rs", "bundle"}) {
    EXPECT_THAT(capped(repo, {"import", box / "huge", "--format", format}, {.memory_mib = 256}),
                Fails(2, "limit of 512 MiB"))
        << format;
  }
}

TEST_F(Limits, HoldInEachFormatOfImport) {
  const std::vector<std::pair<std::string, std::string>> forms = {
      {"beads", R"({{"id":"b-{0}","title":"{1}","description":"{2}","labels":["{3}"]}})"},
      {"github",
       R"([{{"number":{0},"state":"OPEN","title":"{1}","body":"{2}","labels":[{{"name":"{3}"}}]}}])"},
      {"csv", "ID,Title,Description,Labels\n{0},{1},{2},{3}\n"},
      {"markdown", "- [ ] {1}\n\n  {2}\n"}};
  for (const auto& form : forms) {
    SCOPED_TRACE(form.first);
    const auto with = [&](std::size_t title, std::size_t body, std::size_t label) {
      return import(form.first, fmt::format(fmt::runtime(form.second), files + 1, std::string(title, 't'),
                                            std::string(body, 'b'), std::string(label, 'l')));
    };
    expect_limit(limits::kTitle, [&](std::size_t size) { return with(size, 1, 1); });
    expect_limit(limits::kBody, [&](std::size_t size) { return with(1, size, 1); });
    if (form.first != "markdown")
      expect_limit(limits::kName, [&](std::size_t size) { return with(2, 1, size); });
  }
}

TEST_F(Limits, ARecordMayBeNested56Deep) {
  const auto nested = [&](std::size_t depth) {
    return import("beads", R"({"id":"n-1","title":"T","extra":)" + std::string(depth - 1, '[') +
                               std::string(depth - 1, ']') + "}");
  };
  EXPECT_THAT(nested(57), Fails(2, "56"));
  EXPECT_THAT(nested(1'000'000), Fails(2, "56"));
  EXPECT_THAT(nested(56), Exits(0));
}

TEST_F(Limits, HoldForTheNumberOfPathsHoweverTheyAreWritten) {
  expect_limit(limits::kPathCount, [&](std::size_t count) {
    Args args = {"claim", "path"};
    for (std::size_t i = 0; i < count; ++i) args.push_back(fmt::format("src/{}.c", i));
    return capped(repo, args);
  });
  std::string braces;
  while (braces.size() < 4000) braces += "{a,b}";
  EXPECT_THAT(capped(repo, {"claim", "path", braces}), Fails(2, "the limit is 1000"));
}

TEST_F(Limits, AnMcpServerRefusesALineLargerThanItsMemoryAndGoesOn) {
  const Reply reply = capped(
      repo, {"mcp"},
      {.memory_mib = 256,
       .input = R"(head -c 300000000 /dev/zero; echo; echo '{"jsonrpc":"2.0","id":7,"method":"ping"}')"});
  EXPECT_THAT(reply, Exits(0));
  EXPECT_THAT(reply.out,
              testing::AllOf(testing::HasSubstr("1048576 bytes"), testing::HasSubstr(R"("id":7,"result")")));
}

}  // namespace
}  // namespace grite::test
