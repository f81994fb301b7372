#include <csignal>

#include "tests/integration/mcp_client.h"
#include "tests/support/processes.h"

namespace grite::test {
namespace {

using ::testing::HasSubstr;
using ::testing::Not;

class McpClaims : public ::testing::Test {
 protected:
  std::size_t claims_held() const { return repo.ok({"status"}).at("claims").size(); }
  Json shell_actor() const { return repo.ok({"status"}).at("actor").at("actor_name"); }
  static Json actor_of(McpClient& client) { return client.call("status").at("actor").at("actor_name"); }

  /// A task whose check prints, reads its input, leaves a process behind, and waits for it.
  std::string task_with_endless_check() const {
    repo.git({"config", "check.endless.command",
              "echo noise; cat; sleep 600 & echo $! >.git/p; mv .git/p .git/pid; wait"});
    return repo.create("Checked", {"--check", "endless"});
  }
  void await_end_of_check() const { wait_for_end(std::stoi(read_file(repo.path() / ".git/pid"))); }

  Sandbox box;
  Checkout repo = box.repository();
};

TEST_F(McpClaims, OfTwoServersThatRaceOneWinsAndTheOtherLearnsWho) {
  const std::vector<Checkout> clones = box.joined_clones(2);
  const std::string task = clones[0].create("Wanted");
  sync_all(clones);
  McpClient a(clones[0].path(), {{"GRITE_ACTOR", "a"}});
  McpClient b(clones[1].path(), {{"GRITE_ACTOR", "b"}});
  a.initialize();
  b.initialize();
  const int of_a = a.start("claim_task", {{"id", task}});
  const int of_b = b.start("claim_task", {{"id", task}});
  Json won = a.reply_to(of_a);
  Json lost = b.reply_to(of_b);
  if (won.contains("error")) std::swap(won, lost);
  EXPECT_EQ(won["task"]["claim"]["scope"], "remote");
  EXPECT_EQ(lost["error"]["code"], "conflict");
  EXPECT_EQ(lost["error"]["holder"]["actor_name"], won["task"]["claim"]["actor_name"]) << lost;
}

TEST_F(McpClaims, TheyEndWithTheServerButThoseOfTheShellStay) {
  const std::string of_shell = repo.create("Of the shell");
  repo.ok({"claim", of_shell});
  repo.create("Of the server");
  for (const int signal : {0, SIGTERM, SIGKILL}) {
    McpClient client(repo.path());
    client.initialize();
    client.call("claim_task", {{"id", of_shell}});
    client.call("claim_task", {{"id", repo.create("First")}});
    const Json held = client.call("prime").at("claims").at(0).at("id");
    EXPECT_TRUE(client.call("close_task", {{"id", held}, {"next", true}}).contains("next"));
    client.call("claim_paths", {{"glob", "src"}});
    EXPECT_EQ(claims_held(), 3);

    signal == 0 ? client.close_input() : static_cast<void>(::kill(client.server().pid(), signal));
    EXPECT_THAT(client.server().wait(), Exits(signal == SIGKILL ? 128 + SIGKILL : 0));
    wait_until("the server's claims end", [&] { return claims_held() <= 1; });
    EXPECT_EQ(repo.task(of_shell).at("status"), "held");
  }
}

TEST_F(McpClaims, TheyAreRenewedWhileItLives) {
  repo.git({"config", "grite.ttl", "1s"});
  const std::string task = repo.create("Long");
  McpClient client(repo.path());
  client.initialize();
  client.call("claim_task");
  wait_until("a renewal", [&] { return !repo.events("renew", task).empty(); });
  EXPECT_EQ(repo.events("renew", task).front().at("actor_name"), shell_actor());
}

TEST_F(McpClaims, TheFirstServerIsTheWorktreesActorAndTheSecondAnother) {
  const std::string task = repo.create("Shared");
  McpClient first(repo.path());
  EXPECT_THAT(first.initialize().value("instructions", ""), Not(HasSubstr("GRITE_ACTOR")));
  McpClient second(repo.path());
  const std::string told = second.initialize().at("instructions");
  const std::string other = actor_of(second);
  EXPECT_NE(shell_actor(), other);
  EXPECT_THAT(told, ::testing::AllOf(HasSubstr("GRITE_ACTOR"), HasSubstr(other)));

  first.call("claim_task");
  EXPECT_EQ(second.call("close_task", {{"id", task}})["error"]["code"], "conflict");
  first.server().kill();
  first.server().wait();
  McpClient restarted(repo.path());
  restarted.initialize();
  EXPECT_EQ(restarted.call("claim_task")["task"]["claim"]["actor_name"], shell_actor());
  EXPECT_THAT(repo.grite({"close", task}), Exits(0));
}

TEST_F(McpClaims, ASlowCheckBlocksNothingAndEndsWhenCancelled) {
  const std::string task = task_with_endless_check();
  McpClient client(repo.path());
  client.initialize();
  const int closing = client.start("close_task", {{"id", task}});
  wait_for_file(repo.path() / ".git/pid");
  EXPECT_TRUE(client.await(client.ask("ping")).contains("result"));
  EXPECT_EQ(client.call("show_task", {{"id", task}})["task"]["status"], "ready");

  client.cancel(closing);
  await_end_of_check();
  client.close_input();
  EXPECT_THAT(client.server().wait().out, Not(HasSubstr("\"id\":" + std::to_string(closing) + ",")));
}

TEST_F(McpClaims, ACheckEndsWithAServerThatIsToldToStop) {
  McpClient client(repo.path());
  client.initialize();
  client.start("close_task", {{"id", task_with_endless_check()}});
  wait_for_file(repo.path() / ".git/pid");
  ::kill(client.server().pid(), SIGTERM);
  EXPECT_THAT(client.server().wait(), Exits(0));
  await_end_of_check();
}

TEST_F(McpClaims, AClaimThatIsWonByACancelledCallIsGivenBack) {
  const std::string kept = repo.create("Kept");
  const std::string task = repo.create("Unwanted");
  repo.as("other").ok({"claim", task});
  McpClient client(repo.path());
  client.initialize();
  client.call("claim_task", {{"id", kept}});
  const int waiting = client.start("claim_task", {{"id", task}, {"wait", "1m"}});
  wait_until("it queues", [&] { return !repo.events("wait").empty(); });

  // The server is held still, so that the win and the cancellation reach it together.
  ::kill(client.server().pid(), SIGSTOP);
  repo.as("other").ok({"release", task});
  wait_until("it wins", [&] { return repo.events("claim", task).size() == 2; });
  client.cancel(waiting);
  ::kill(client.server().pid(), SIGCONT);

  wait_until("it is given back", [&] { return repo.task(task).at("ready") == true; });
  EXPECT_EQ(client.call("show_task", {{"id", kept}})["task"]["status"], "held");
  EXPECT_EQ(client.response_to(waiting), nullptr);
}

}  // namespace
}  // namespace grite::test
