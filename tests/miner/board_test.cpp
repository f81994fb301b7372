#include <arpa/inet.h>
#include <fmt/format.h>
#include <sys/socket.h>

#include <csignal>

#include "grite/base/error.h"
#include "grite/os/fd.h"
#include "grite/os/file.h"
#include "grite/os/process.h"
#include "tests/miner/report_story.h"

namespace grite::test {
namespace {

/// A `grite board` in the background, and its clients.
struct RunningBoard {
  explicit RunningBoard(const Checkout& repo, Args args = {"board"}) : child(repo.start(std::move(args))) {
    wait_until("the board's URL", [&] { return child.out().ends_with('\n') || !child.running(); });
    const Json data = Json::parse(child.out()).at("data");
    url = data.at("url");
    port = data.at("port");
    token = url.substr(url.find('=') + 1);
  }

  /// A connection on which `bytes` have been sent.
  Fd send(std::string_view bytes) const {
    Fd socket(::socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0));
    const sockaddr_in address{AF_INET, htons(port), {htonl(INADDR_LOOPBACK)}};
    EXPECT_EQ(::connect(socket.get(), reinterpret_cast<const sockaddr*>(&address), sizeof address), 0);
    write_all(socket.get(), bytes, "the board");
    return socket;
  }

  std::string request(std::string_view start, std::string_view host = "localhost") const {
    return fmt::format("{}token={} HTTP/1.1\r\nHost: {}\r\n\r\n", start, token, host);
  }

  std::string answer(std::string_view bytes) const {
    const Fd socket = send(bytes);
    std::string all;
    std::array<char, 4096> part{};
    for (ssize_t size = 0; (size = ::read(socket.get(), part.data(), part.size())) > 0;)
      all.append(part.data(), size);
    return all;
  }

  int status(std::string_view bytes) const { return std::stoi(answer(bytes).substr(9, 3)); }

  Json get(const std::string& target) const {
    const std::string all = answer(request("GET " + target + "&"));
    return Json::parse(all.substr(all.find("\r\n\r\n")));
  }

  /// Looks again only after a beat, as the page does, so it hangs if a change brings none.
  Json when(const std::function<bool(const Json&)>& condition) const {
    for (;;) {
      Json board = get("/board?");
      if (condition(board)) return board;
      if (get("/beat?after=" + board.at("beat").dump()).at("beat") == board.at("beat"))
        throw std::runtime_error("no beat came: " + board.dump());
    }
  }

  Child child;
  std::string url;
  std::uint16_t port = 0;
  std::string token;
};

int board_count(const Json& board, const char* status) {
  return board.at("columns").at(status).at("count");
}

using Board = ReportStory;

TEST_F(Board, OnlyAReadWithTheTokenAndALoopbackHostIsAnswered) {
  const RunningBoard board(repo);
  for (const char* host : {"localhost", "LocalHost:9000", "127.0.0.1:1", "[::1]", "[::1]:8080"})
    EXPECT_EQ(board.status(board.request("GET /?", host)), 200) << host;
  for (const char* host : {"", "example.test", "localhost.example.test", "127.0.0.1.example.test:80",
                           "localhost:80@x", "localhost\r\nHost: example.test"}) {
    EXPECT_EQ(board.status(board.request("GET /?", host)), 403) << host;
  }
  for (const char* path : {"/", "/board", "/task", "/beat", "/other"}) {
    for (const std::string& token :
         {std::string(), board.token.substr(1), board.token + "0", std::string(32, '0')})
      EXPECT_EQ(board.status(fmt::format("GET {}?token={} HTTP/1.1\r\nHost: localhost\r\n\r\n", path, token)),
                403);
  }
  for (const std::string method : {"POST", "PUT", "DELETE", "OPTIONS"})
    EXPECT_EQ(board.status(board.request(method + " /?")), 405);
  EXPECT_EQ(board.status(board.request("GET /other?")), 404);
  EXPECT_EQ(board.status(board.request("GET /task?id=none&")), 404);
  EXPECT_EQ(board.status(board.request("GET /board?limit=-1&")), 400);
  EXPECT_EQ(board.status(board.request("GET /?", std::string(9000, 'x'))), 431);
  EXPECT_EQ(board.status("hello\r\n\r\n"), 400);

  const std::string head = board.answer(board.request("HEAD /?"));
  EXPECT_THAT(head, testing::EndsWith("\r\n\r\n"));
  for (const char* guard :
       {"no-store", "no-referrer", "nosniff", "default-src 'none'", "frame-ancestors 'none'"})
    EXPECT_THAT(head, testing::HasSubstr(guard));
}

TEST_F(Board, StalledClientsBlockNoOtherAndCtrlCEndsItWithNothingWritten) {
  const Json before = repo.ok({"log"});
  RunningBoard board(repo);
  std::vector<Fd> stalled(200);
  for (Fd& socket : stalled) socket = board.send("GET / HT");
  EXPECT_EQ(board_count(board.get("/board?"), "held"), 1);
  EXPECT_THAT(repo.grite({"board", "--port", std::to_string(board.port)}),
              Fails(Exit::environment, "is in use"));
  EXPECT_THAT(repo.grite({"board", "--port", "65536"}), Fails(Exit::bad_input, "65535"));
  ::kill(board.child.pid(), SIGINT);
  EXPECT_THAT(board.child.wait(), Exits(0));
  EXPECT_EQ(repo.ok({"log"}), before);
}

TEST_F(Board, ListsAreCountedBoundedFilteredAndFreeOfControls) {
  repo.create("Ship \xE2\x80\xAEit", {"--blocked-by", held, "--label", "a&b"});
  const std::string newest = repo.create("Done last");
  repo.ok({"close", newest});
  repo.as("dee").ok({"claim", "path", "src/lexer"});
  const RunningBoard board(repo);

  const Json all = board.get("/board?limit=1");
  EXPECT_EQ(board_count(all, "closed"), 2);
  ASSERT_EQ(all.at("columns").at("closed").at("rows").size(), 1);
  EXPECT_EQ(all.at("columns").at("closed").at("rows")[0].at("id"), newest);
  EXPECT_EQ(all.at("claims").at("count"), 2);
  EXPECT_EQ(all.at("collisions").size(), 4);
  EXPECT_EQ(all.at("collisions")[0].at("refused"), "cy");

  const Json labelled = board.get("/board?label=a%26b");
  EXPECT_EQ(board_count(labelled, "held"), 0);
  const Json blocked = labelled.at("columns").at("blocked").at("rows").at(0);
  EXPECT_EQ(blocked.at("title"), "Ship it");
  EXPECT_EQ(blocked.at("waits_for").at(0).at("id"), held);
  EXPECT_EQ(board_count(board.get("/board?text=BOB+caf%C3%A9"), "held"), 1);
  EXPECT_EQ(board.get("/board?text=lexer").at("claims").at("rows").at(0).at("claim").at("actor_name"), "dee");
}

TEST_F(Board, AWriteInAnotherWorktreeAndTheEndOfALeaseEachBringABeat) {
  const RunningBoard board(repo);
  const Checkout other = box.worktree(repo, "other").with("GRITE_NO_DAEMON", "1");
  other.ok({"claim", other.create("Brief"), "--ttl", "700ms"});
  const Json after = board.when(
      [](const Json& now) { return now.at("claims").at("count") == 2 && board_count(now, "ready") == 1; });
  EXPECT_EQ(after.at("claims").at("rows").at(1).at("claim").at("expired"), true);
}

TEST(JoinedBoard, ItShowsOtherClonesWorkAndARemoteThatIsGone) {
  Sandbox box;
  const Checkout here = box.joined_clone("here").with("GRITE_NO_DAEMON", "1");
  const Checkout there = box.joined_clone("there").with("GRITE_NO_DAEMON", "1");
  const RunningBoard board(here);
  there.ok({"claim", there.create("Elsewhere")});
  EXPECT_EQ(board.when([](const Json& now) { return board_count(now, "held") == 1; }).at("trouble"), "");
  std::filesystem::rename(box.remote(), box / "moved");
  EXPECT_EQ(
      board_count(board.when([](const Json& now) { return !now.at("trouble").get<std::string>().empty(); }),
                  "held"),
      1);
}

TEST_F(Board, OpenGivesTheUrlToTheBrowser) {
  write_script(box / "browser", "printf %s \"$1\" >\"$0.new\" && mv \"$0.new\" \"$0.url\"\n");
  const RunningBoard board(repo.with("BROWSER", box / "browser"), {"board", "--open"});
  wait_for_file(box / "browser.url");
  EXPECT_EQ(read_file(box / "browser.url"), board.url);
}

TEST_F(Board, ThePageWorksInChromium) {
  const auto chromium = find_program("chromium", box.path(), Environment::of_process());
  if (!chromium || !find_program("node", box.path(), Environment::of_process()))
    GTEST_SKIP() << "needs chromium and node";
  const RunningBoard board(repo);
  EXPECT_THAT(run({.argv = {"node", source_file("tests/miner/board_page.js"), *chromium, board.url,
                            std::to_string(board.child.pid()), grite_program()},
                   .directory = repo.path(),
                   .env = {{"GRITE_NO_DAEMON", "1"}}}),
              Exits(0));
}

}  // namespace
}  // namespace grite::test
