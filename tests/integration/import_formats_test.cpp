#include <fmt/format.h>

#include <map>

#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

using ::testing::Contains;
using ::testing::ElementsAre;
using ::testing::HasSubstr;
using ::testing::IsEmpty;

class ImportFormats : public ::testing::Test {
 protected:
  static std::string sample(const std::string& name) {
    return read_file(source_file("tests/integration/backlogs/" + name));
  }
  Reply import(const std::string& name, std::string_view text, Args flags = {}) const {
    return import_in(repo, name, text, std::move(flags));
  }
  static Reply import_in(const Checkout& where, const std::string& name, std::string_view text,
                         Args flags = {}) {
    write_file(where.path() / name, text);
    flags.insert(flags.begin(), {"import", name});
    return where.grite(flags);
  }
  /// Created, updated and unchanged; or the error.
  static std::string counts(const Reply& reply) {
    if (reply.exit != 0) return reply.out + reply.err;
    return fmt::format("{} {} {}", reply.data["created"].dump(), reply.data["updated"].dump(),
                       reply.data["unchanged"].dump());
  }
  static std::string warnings(const Reply& reply) { return reply.data.at("warnings").dump(); }
  Json tasks() const { return repo.ok({"task", "list", "--state", "all"}).at("tasks"); }
  /// Each task as `title priority status labels <parent`, in the order in which they are listed.
  Args outline() const {
    const Json all = tasks();
    std::map<std::string, std::string> titles;
    for (const Json& task : all) titles[task["id"]] = task["title"];
    Args lines;
    for (const Json& task : all) {
      lines.push_back(fmt::format("{} P{} {} [{}]{}", titles[task["id"]], task["priority"].dump(),
                                  task["state"].get<std::string>(),
                                  fmt::join(task["labels"].get<Args>(), ","),
                                  task["parent"].is_null() ? "" : " <" + titles[task["parent"]]));
    }
    return lines;
  }
  std::string id_of(const std::string& title) const {
    for (const Json& task : tasks()) {
      if (task["title"] == title) return task["id"];
    }
    return "none";
  }

  static constexpr std::int64_t kMarch12At1505 = 1710255900000;
  Sandbox box;
  Checkout repo = box.repository();
};

TEST_F(ImportFormats, GithubIssuesKeepTheirNumbersWithinTheirRepository) {
  EXPECT_EQ(import("issues.json", sample("issues.json")).data["format"], "github");
  EXPECT_THAT(outline(), ElementsAre("Café crash P1 open [bug,milestone:v1,priority: high]",
                                     "Old parser P3 closed [P3] <Café crash"));
  const Json crash = repo.task("#12");
  EXPECT_EQ(crash["body"], "Steps:\nopen it");
  EXPECT_EQ(crash["created_ts"], kMarch12At1505);
  EXPECT_EQ(crash["assignees"], Json({"dev-b"}));
  EXPECT_EQ(crash["comment_count"], 1);
  EXPECT_EQ(crash["blocked_by"][0], repo.task("7")["id"]);

  const Reply rest = import(
      "api.json",
      R"([{"id":9,"number":12,"title":"Other","state":"closed","comments":3,"user":{"login":"u"},)"
      R"("html_url":"https://github.com/example/lib/issues/12"}][{"number":13,"title":"PR","pull_request":{}}])");
  EXPECT_EQ(counts(rest), "1 0 0");
  EXPECT_THAT(warnings(rest), HasSubstr("pull requests"));
  EXPECT_EQ(repo.task("example/lib#12")["state"], "closed");
  EXPECT_EQ(repo.task("example/app#12")["title"], "Café crash");
}

TEST_F(ImportFormats, FewerFieldsRemoveNothing) {
  import("issues.json", sample("issues.json"));
  EXPECT_EQ(counts(import("few.json",
                          "{\"number\":12,\"title\":\"Café "
                          "crash\",\"state\":\"CLOSED\"}\n{\"number\":7.0,\"title\":\"Old parser\"}")),
            "0 2 0");
  EXPECT_THAT(outline(), ElementsAre("Café crash P1 closed [bug,milestone:v1,priority: high]",
                                     "Old parser P3 closed [P3] <Café crash"));
  EXPECT_EQ(repo.task("12")["body"], "Steps:\nopen it");
}

TEST_F(ImportFormats, AJiraExportKeepsItsEpicsLinksAndComments) {
  EXPECT_THAT(warnings(import("export.txt", sample("jira.csv"))), HasSubstr("Issue Type"));
  EXPECT_THAT(outline(), ElementsAre("Checkout P0 open []", "Café payments P1 open [api,money] <Checkout",
                                     "Receipts P3 open [] <Checkout", "Fax orders P4 closed []"));
  const Json epic = repo.task("SHOP-1");
  EXPECT_EQ(epic["created_ts"], kMarch12At1505);
  EXPECT_EQ(epic["status"], "blocked");
  EXPECT_EQ(epic["origin"]["record"]["other"]["Issue Type"], "Epic");
  const Json story = repo.task("SHOP-2");
  EXPECT_EQ(story["body"], "Cards first, then \"wallets\".\n{code}pay(){code}");
  EXPECT_EQ(story["status"], "ready");
  EXPECT_EQ(story["blocked_by"], Json({id_of("Fax orders")}));
  EXPECT_EQ(repo.task("SHOP-3")["blocked_by"], Json({story["id"]}));
  EXPECT_THAT(repo.events("comment", "SHOP-2").at(0).dump(), HasSubstr("\"Needs keys; ask ops\""));
}

TEST_F(ImportFormats, ALinearExportKeepsItsParentsBlockersAndTimes) {
  import("export.csv", sample("linear.csv"));
  EXPECT_THAT(outline(),
              ElementsAre("Sync P0 open [Bug,Sync]", "Fetch P2 closed [] <Sync", "Poll P3 closed []"));
  const Json sync = repo.task("ENG-1");
  EXPECT_EQ(sync["created_ts"], kMarch12At1505 - 3600000);
  EXPECT_EQ(sync["body"], "- first the log");
  EXPECT_EQ(sync["blocked_by"].size(), 2U);
}

TEST_F(ImportFormats, ASheetAsPeopleSaveItChangesNothing) {
  ASSERT_EQ(
      counts(import("tasks.csv", "Title,Priority,Created\nCafé menu,1,2024-03-25\nFlyers,0,2024-02-01\n")),
      "2 0 0");
  std::string wide = "\xFF\xFE";
  for (const char byte : std::string_view(
           "Title\tPriority\tCreated\r\nCaf\xE9 menu\tP1\t25 March 2024\r\nFlyers\tP0\tFeb 1st, 2024"))
    wide += {byte, '\0'};
  const std::string european =
      "\xEF\xBB\xBFsep=;\r\n TITLE ;priority;Created_At;;\r\n;;;;\r\n"
      "Café\u00A0menu;High;25.03.2024;;\r\nFlyers;Urgent;01.02.2024;;\r\n";
  const std::string old_mac =
      "Tasks,,\r\rTitle,Priority,Created\r"
      "Caf\xE9 menu,1.0,3/25/24\r\"Flyers\" , Highest,2/1/24 12:00 AM\r";
  for (const std::string& text :
       Args{wide, european, old_mac,
            "```csv\nTitle,Ｐｒｉｏｒｉｔｙ,Created\nCafé menu,1E+00,2024/3/25\nFlyers,０,2024/2/1\n```\n",
            "Created,Summary,Prio\n45323,Flyers,1 - Critical\n20240325,Café menu,\"1,0\"\n"}) {
    EXPECT_EQ(counts(import("tasks.csv", text)), "0 0 2") << text;
  }
}

TEST_F(ImportFormats, WhatIsAmbiguousIsRefusedWithTheLineAndTheFix) {
  const std::vector<Args> cases{
      {"a.csv", "Title,Created\nA,01/02/2024\n", "line 2", "01/02/2024", "--date-order"},
      {"a.csv", "Title,Created\nA,13/02/2024\nB,02/13/2024\nC,01/02/2024\n", "line 4", "has both"},
      {"a.csv", "Title,Priority\nA,1\nB,Soonish\n", "line 3", "Soonish", "--skip-invalid"},
      {"a.csv", "Title,Notes\n\"A,x\nB,\"y\"\n", "line 2", "not closed"},
      {"a.csv", "Title,Summary\nA,B\n", "line 1", "mean the same"},
      {"a.csv", "ID,Title\n1,A\n1,B\n", "line 3", "also on line 2"},
      {"a.csv", "ID,Title\n1,A, and B\n", "line 2", "beyond the header"},
      {"a.csv", "Title\n<<<<<<< HEAD\nA\n=======\nB\n>>>>>>> b\n", "line 2", "merge conflict"},
      {"a.csv", "Buy milk\n", "line 1", "no column is called Title"},
      {"a.xlsx", "PK\x03\x04rest", "workbook", "as CSV"},
      {"a.md", "- [ ] A\n<<<<<<< HEAD\n- [ ] B\n", "line 2", "merge conflict"},
      {"a.md", "- [ ] A\n```\n- [ ] B\n", "line 2", "never closed"},
      {"a.md", "- [ ] [P1] A (Low)\n", "line 1", "two priorities"},
      {"a.json", R"([{"number":1,"title":"A"}][{"number":1,"title":"B"}])", "other content"},
  };
  for (const Args& one : cases) {
    const Reply reply = import(one[0], one[1]);
    EXPECT_THAT(reply, Exits(2)) << one[1];
    for (std::size_t i = 2; i < one.size(); ++i) EXPECT_THAT(reply.error.dump(), HasSubstr(one[i]));
  }
  EXPECT_THAT(tasks(), IsEmpty());
  EXPECT_EQ(import("a.csv", "ID,Title,Priority,Created\n1,A,1,12/03/2024 15:05\n2,B,9,\n",
                   {"--date-order", "dmy", "--skip-invalid"})
                .data["skipped"],
            Json({3}));
  EXPECT_EQ(repo.task("1")["created_ts"], kMarch12At1505);
}

TEST_F(ImportFormats, ADamagedBeadsFileIsStillBeads) {
  const std::string text =
      "damaged\n"
      R"({"id":"t-1","labels":["a","title","status","b"],"title":"Task"})";
  const Reply reply = import("issues.jsonl", text, {"--skip-invalid"});
  EXPECT_EQ(reply.data["format"], "beads");
  EXPECT_EQ(counts(reply), "1 0 0");
}

TEST_F(ImportFormats, AChecklistsHeadingsBecomeLabelsAndItsNestingParents) {
  import("notes", sample("todo.md"));
  EXPECT_THAT(outline(),
              ElementsAre("Café grammar P1 open [Parser]", "Tests P2 open [Parser] <Café grammar",
                          "Outline P2 closed [Docs]", "Upgrade to P4 P2 open [Docs]",
                          "Tests P2 open [Docs] <Upgrade to P4", "Tokens P3 closed [Parser] <Café grammar"));
  EXPECT_EQ(repo.task(id_of("Café grammar"))["body"], "Start from the lexer.\n\n```\n- [ ] an example\n```");
}

TEST_F(ImportFormats, MovedAndTickedItemsAreUpdatedAndNeverCopied) {
  import("TODO.md", "- [ ] Lexer\n  - [ ] Tests\n- [ ] Parser\n  - [ ] Tests\n");
  const std::string moved =
      "- [ ] Linker\n  - [ ] Tests\n- [ ] Parser\n  - [x] Tests\n- [ ] Lexer\n  - [ ] Tests\n";
  EXPECT_EQ(counts(import("TODO.md", moved)), "2 1 3");
  EXPECT_THAT(outline(), Contains("Tests P2 closed [] <Parser"));
  EXPECT_THAT(outline(), Contains("Tests P2 open [] <Lexer"));
  EXPECT_EQ(counts(import("TODO (1).md", moved)), "0 0 6");
}

TEST_F(ImportFormats, AnImportNeverUndoesAChangeInGrite) {
  import("a.csv", "Title,Priority,Notes,Done\nLexer,2,old,no\nParser,2,,yes\n");
  repo.ok({"task", "update", id_of("Lexer"), "--priority", "0"});
  repo.ok({"close", id_of("Lexer")});
  repo.ok({"task", "reopen", id_of("Parser")});
  EXPECT_THAT(warnings(import("a.csv", "Title,Priority,Notes,Done\nLexer,3,new,no\nParser,1,,yes\n")),
              HasSubstr("changed later in grite"));
  EXPECT_THAT(outline(), ElementsAre("Lexer P0 closed []", "Parser P1 open []"));
  EXPECT_EQ(repo.task(id_of("Lexer"))["body"], "new");
}

TEST_F(ImportFormats, TwoFilesThatCountFromOneStayApart) {
  import("web.csv", "ID,Title\n1,Menu\n2,Map\n");
  EXPECT_EQ(counts(import("app.csv", "ID,Title\n1,Login\n2,Push\n")), "2 0 0");
  EXPECT_THAT(import("web.csv", "ID,Title\n1,Ovens\n2,Chairs\n").error.dump(), HasSubstr("--source"));
  EXPECT_EQ(counts(import("web.csv", "ID,Title\n1,Ovens\n2,Chairs\n", {"--source", "shop"})), "2 0 0");
  EXPECT_EQ(counts(import("web.csv", "ID,Title\n1,Menu\n2,Street map\n")), "0 1 1");
  EXPECT_EQ(repo.task("web#2")["title"], "Street map");
  EXPECT_EQ(repo.task("shop#2")["title"], "Chairs");
}

TEST_F(ImportFormats, ClonesThatImportOneListWriteTheSameEvents) {
  const std::vector<Checkout> clones = box.joined_clones(2);
  for (const Checkout& clone : clones)
    EXPECT_EQ(counts(import_in(clone, "list.csv", "Task\nLexer, first\nTests\nTests\n", {"--offline"})),
              "3 0 0");
  sync_all(clones);
  EXPECT_EQ(clones[0].events("create").size(), 3U);
}

}  // namespace
}  // namespace grite::test
