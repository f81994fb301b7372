#include <fcntl.h>
#include <sys/socket.h>
#include <sys/un.h>

#include <random>

#include "grite/client/relay.h"
#include "grite/client/rendezvous.h"
#include "grite/os/file.h"
#include "tests/support/environment.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

/// The test speaks to a repository's daemon, or in its place.
class Connections : public testing::Test {
 protected:
  std::string hello(Args argv) const {
    const Environment env = Environment::of_process();
    return encode_hello(make_hello(find_sibling(kCoreProgram).value(), discover(repo.path(), env),
                                   repo.path(), std::move(argv), env));
  }

  /// Starts a command, and takes its connection. Any later one finds nobody listening.
  std::pair<Child, FrameSocket> intercept(const Args& args, const std::string& input = {}) const {
    std::filesystem::create_directories(dir);
    const Fd folder = open_file(dir, O_PATH);
    sockaddr_un address{.sun_family = AF_UNIX};
    ("/proc/self/fd/" + std::to_string(folder.get()) + "/" + kDaemonSocket).copy(address.sun_path, 100);
    const Fd listener(::socket(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0));
    EXPECT_EQ(::bind(listener.get(), reinterpret_cast<sockaddr*>(&address), sizeof address), 0);
    ::listen(listener.get(), 1);
    Args argv = {grite_program(), "--json"};
    argv.insert(argv.end(), args.begin(), args.end());
    Child client({.argv = argv, .directory = repo.path(), .env = {{"GRITE_NO_DAEMON", "0"}}, .input = input});
    FrameSocket link{Fd(::accept4(listener.get(), nullptr, nullptr, SOCK_CLOEXEC))};
    EXPECT_EQ(link.receive().value().kind, FrameKind::hello);
    return {std::move(client), std::move(link)};
  }

  Sandbox box;
  Checkout repo = box.repository().with("GRITE_NO_DAEMON", "0");
  Path dir = repo.grite_dir();
};

TEST_F(Connections, GarbageAndSilenceHarmNoOtherClient) {
  const int seed = testing::UnitTest::GetInstance()->random_seed();
  SCOPED_TRACE("--gtest_random_seed=" + std::to_string(seed));
  std::mt19937 random(seed);
  const std::string task = repo.create("Still served");
  const pid_t pid = daemon_in(dir);
  const std::string sound = hello({"task", "show", task});

  std::vector<FrameSocket> open;
  for (int i = 0; i < 200; ++i) {
    FrameSocket& link = open.emplace_back(connect_to_daemon(dir));
    std::string bytes = sound;
    if (i % 4 == 0) bytes.resize(random() % bytes.size());
    if (i % 4 == 1) bytes[sizeof(Build) + random() % (bytes.size() - sizeof(Build))] = '\0';
    if (i % 4 == 2) bytes = std::string(random() % 9, '\xC1');
    if (i % 4 == 3) bytes = "GET / HTTP/1.1\r\n\r\n";
    if (i % 4 < 2) {
      link.queue(FrameKind::hello, bytes);
      link.send();
    } else {
      ::send(link.fd(), bytes.data(), bytes.size(), MSG_NOSIGNAL);
    }
  }

  EXPECT_THAT(repo.grite({"claim", task}), Exits(Exit::ok));
  EXPECT_FALSE(open.back().receive());
  EXPECT_EQ(daemon_in(dir), pid);
}

TEST_F(Connections, AClientThatStopsReadingHarmsNoOtherAndLosesNothing) {
  for (int i = 0; i < 12; ++i) repo.create("Long", {"--body", std::string(60'000, 'x')});
  const std::string expected = repo.human({"task", "list", "--json"}).out;
  FrameSocket stalled(connect_to_daemon(dir));
  stalled.queue(FrameKind::hello, hello({"task", "list", "--json"}));
  stalled.send();
  std::string heard(stalled.receive().value().payload);

  EXPECT_THAT(repo.grite({"claim", repo.create("Meanwhile")}), Exits(Exit::ok));

  for (auto frame = stalled.receive(); frame && frame->kind == FrameKind::out; frame = stalled.receive())
    heard += frame->payload;
  EXPECT_TRUE(heard == expected);
}

TEST_F(Connections, ADaemonThatDiesAfterPartOfTheOutputIsExitSix) {
  auto [client, link] = intercept({"task", "list"});

  link.queue(FrameKind::out, "{");
  link.send();
  ::shutdown(link.fd(), SHUT_RDWR);

  const Reply reply(client.wait());
  ASSERT_THAT(reply, Fails(Exit::daemon, "cut short"));
  EXPECT_EQ(reply.error.at("code"), "ipc_error");
}

TEST_F(Connections, InputThatADeadDaemonHadReadIsReadAgain) {
  const std::string backlog = test::read_file(source_file("examples/backlog.jsonl"));
  auto [client, link] = intercept({"import", "-"}, backlog);
  link.queue(FrameKind::want_input);
  link.send();
  EXPECT_EQ(link.receive().value().payload, backlog);

  ::shutdown(link.fd(), SHUT_RDWR);

  EXPECT_EQ(Reply(client.wait()).data.value("created", 0), std::ranges::count(backlog, '\n'));
}

}  // namespace
}  // namespace grite::test
