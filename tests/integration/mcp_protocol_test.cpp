#include "tests/integration/mcp_client.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;

class McpProtocol : public ::testing::Test {
 protected:
  static Json stateless(const std::string& revision, Json params = Json::object()) {
    params["_meta"] = {{"io.modelcontextprotocol/protocolVersion", revision},
                       {"io.modelcontextprotocol/clientCapabilities", Json::object()}};
    return params;
  }

  Sandbox box;
  Checkout repo = box.repository();
  McpClient client{repo.path()};
};

TEST(McpSdk, TheOfficialClientWorksThroughEveryTool) {
  if (!exists(source_file("node_modules/@modelcontextprotocol/sdk")))
    GTEST_SKIP() << "needs the SDK, which `scripts/packages test` installs";
  Sandbox box;
  EXPECT_THAT(run({.argv = {"node", source_file("tests/integration/mcp_sdk.js"), grite_program(),
                            box.repository().path()}}),
              Exits(0));
}

TEST_F(McpProtocol, InitializeAgreesOnAKnownRevisionOrOffersItsNewest) {
  EXPECT_EQ(client.await(client.ask("ping")).at("result"), Json::object());
  EXPECT_EQ(client.await(client.ask("tools/list"))["error"]["code"], -32602);
  for (const char* known : {"2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"})
    EXPECT_EQ(client.initialize(known).at("protocolVersion"), known);
  for (const char* other : {"1999-01-01", "2026-07-28"})
    EXPECT_EQ(client.initialize(other).at("protocolVersion"), "2025-11-25");
}

TEST_F(McpProtocol, TheCurrentRevisionNeedsNoHandshake) {
  const auto ask = [&](const std::string& method, const Json& params) {
    return client.await(client.ask(method, params));
  };
  Json found = ask("server/discover", stateless("2026-07-28")).at("result");
  EXPECT_EQ(found["supportedVersions"][0], "2026-07-28");
  EXPECT_EQ(found["_meta"]["io.modelcontextprotocol/serverInfo"]["name"], "grite");
  EXPECT_EQ(ask("tools/list", stateless("2026-07-28"))["result"]["cacheScope"], "public");
  EXPECT_EQ(ask("tools/call", stateless("2026-07-28", {{"name", "status"}}))["result"]["resultType"],
            "complete");

  Json refused = ask("tools/list", stateless("2099-01-01")).at("error");
  EXPECT_EQ(refused["code"], -32022);
  EXPECT_EQ(refused["data"], (Json{{"supported", found["supportedVersions"]}, {"requested", "2099-01-01"}}));
  Json partial = stateless("2026-07-28");
  partial["_meta"].erase("io.modelcontextprotocol/clientCapabilities");
  EXPECT_EQ(ask("tools/list", partial)["error"]["code"], -32602);
}

TEST_F(McpProtocol, EachFaultyLineGetsItsErrorAndTheSessionGoesOn) {
  client.initialize();
  const std::string call = R"({"jsonrpc":"2.0","id":"x","method":"tools/call","params":)";
  const std::vector<std::pair<std::string, int>> faults = {
      {"{not json", -32700},
      {"\"\xff\"", -32700},
      {"7", -32600},
      {std::string(100'000, '['), -32600},
      {std::string(3 << 20, 'x'), -32600},
      {R"([{"jsonrpc":"2.0","id":1,"method":"ping"}])", -32600},
      {R"({"id":1,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":null,"method":"ping"})", -32600},
      {R"({"jsonrpc":"2.0","id":1,"method":"resources/list"})", -32601},
      {call + "[]}", -32602},
      {call + R"({"name":"export"}})", -32602},
      {call + R"({"name":"status","arguments":7}})", -32602}};
  for (const auto& [line, code] : faults)
    EXPECT_EQ(client.exchange(line)["error"]["code"], code) << line.substr(0, 80);

  for (const char* unanswered :
       {"", R"({"jsonrpc":"2.0","method":"notifications/unheard_of"})",
        R"({"jsonrpc":"2.0","method":"notifications/cancelled"})", R"({"jsonrpc":"2.0","id":5,"result":{}})"})
    client.send(unanswered);
  EXPECT_EQ(client.exchange("{\"jsonrpc\":\"2.0\",\"id\":\"last\",\"method\":\"ping\"}\r").at("id"), "last");
  EXPECT_EQ(client.messages().size(), faults.size() + 2);
}

TEST_F(McpProtocol, TheRevisionWithBatchesGetsOneAnswerToEach) {
  client.initialize("2025-03-26");
  const Json answer = client.exchange(
      R"([{"jsonrpc":"2.0","id":"a","method":"tools/call","params":{"name":"status"}},)"
      R"({"jsonrpc":"2.0","method":"notifications/initialized"},{"jsonrpc":"2.0","id":"b","method":"ping"}])");
  ASSERT_EQ(answer.size(), 2);
  EXPECT_EQ(answer[1].at("result").at("isError"), false);
}

TEST_F(McpProtocol, BadArgumentsAreToolErrorsThatNameTheProperty) {
  client.initialize();
  const auto fault = [&](const std::string& tool, const Json& arguments) {
    Json error = client.call(tool, arguments)["error"];
    EXPECT_EQ(error["code"], "invalid_args") << arguments;
    return error.value("message", "");
  };
  EXPECT_EQ(fault("create_task", Json::object()), "create_task needs title");
  EXPECT_EQ(fault("create_task", {{"title", "T"}, {"priority", 9}}), "priority cannot be \"9\"");
  EXPECT_EQ(fault("create_task", {{"title", {"a", "b"}}}), "title cannot be this array");
  EXPECT_THAT(fault("create_task", {{"title", std::string("a\0b", 3)}}), HasSubstr("NUL"));
  EXPECT_THAT(fault("create_task", {{"title", std::string(200'000, 'x')}}), HasSubstr("longer than"));
  EXPECT_THAT(fault("create_task", {{"title", "T"}, {"body_file", "notes"}}), HasSubstr("no argument"));
  for (const char* name : {"pid", "actor", "C", "force"})
    EXPECT_THAT(fault("claim_task", {{name, "1"}}), HasSubstr("no argument"));
  EXPECT_EQ(repo.ok({"task", "list"}).at("tasks").size(), 0);
}

TEST_F(McpProtocol, ValuesThatLookLikeOptionsStayValues) {
  client.initialize();
  for (const std::string text : {"--help", "--", "-C/tmp", "--actor=other", "[a,b]", "path"}) {
    Json made = client.call("create_task", {{"title", text}, {"body", text}, {"label", {text}}});
    const Json task = repo.task(made.at("task").at("id"));
    EXPECT_EQ((Json{task["title"], task["body"], task["labels"]}), (Json{text, text, Json::array({text})}));
    EXPECT_EQ(client.call("claim_task", {{"id", text}})["error"]["code"], "not_found") << text;
  }
  Json claimed = client.call("claim_paths", {{"glob", {"--force", "-C"}}});
  ASSERT_EQ(claimed["claims"].size(), 2) << claimed;
  EXPECT_THAT((Args{claimed["claims"][0]["path"], claimed["claims"][1]["path"]}),
              ::testing::UnorderedElementsAre("--force", "-C"));
}

TEST_F(McpProtocol, ALongListSaysHowManyMoreThereAre) {
  client.initialize();
  std::vector<int> ids;
  for (int i = 0; i < 23; ++i) ids.push_back(client.start("create_task", {{"title", std::to_string(i)}}));
  for (const int id : ids) EXPECT_TRUE(client.reply_to(id).contains("task"));
  Json listed = client.call("list_tasks");
  EXPECT_EQ(listed["tasks"].size(), 20);
  EXPECT_EQ(listed["tasks_more"], 3);
  EXPECT_EQ(client.call("list_tasks", {{"limit", 2}})["tasks_more"], 21);
}

TEST(McpOutsideARepository, ToolsSayWhyAndWorkOnceThereIsOne) {
  const Scratch folder;
  McpClient client(folder.path());
  client.initialize();
  Json error = client.call("claim_task")["error"];
  EXPECT_EQ(error["code"], "environment_error");
  EXPECT_THAT(error.value("message", ""), HasSubstr("repository"));
  git(folder.path(), {"init", "-q"});
  EXPECT_EQ(client.call("claim_task")["error"]["code"], "not_found");
}

}  // namespace
}  // namespace grite::test
