#include <fmt/format.h>

#include <csignal>
#include <fstream>
#include <random>
#include <set>
#include <thread>

#include "grite/base/error.h"
#include "tests/support/matchers.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

/// The children of `parent` that are git.
std::vector<pid_t> gits_of(pid_t parent) {
  std::vector<pid_t> gits;
  std::error_code gone;
  for (std::filesystem::directory_iterator thread(fmt::format("/proc/{}/task", parent), gone), end;
       thread != end; thread.increment(gone)) {
    std::ifstream children(thread->path() / "children");
    for (pid_t child = 0; children >> child;) {
      if (std::filesystem::read_symlink(fmt::format("/proc/{}/exe", child), gone).filename() == "git")
        gits.push_back(child);
    }
  }
  return gits;
}

/// Keeps several commands running in two clones, with the daemon and without, and notes what they are told.
class Load {
 public:
  Load(std::vector<Checkout> clones, std::mt19937& random) : clones_(std::move(clones)), random_(random) {}

  void keep_up() {
    collect(false);
    while (running_.size() < 4) {
      const std::vector<Args> lines = {
          {"task", "create", "--title", fmt::format("Task {}", ++started_)}, {"claim", "task"}, {"sync"}};
      const Args& line = lines.at(std::discrete_distribution<std::size_t>({4, 3, 1})(random_));
      const Checkout agent = pick(clones_).with("GRITE_NO_DAEMON", random_() % 3 == 0 ? "1" : "0");
      running_.emplace_back(line.front(), agent.as(fmt::format("agent-{}", random_() % 8)).start(line));
    }
  }

  void collect(bool all) {
    std::erase_if(running_, [&](auto& command) {
      if (!all && command.second.running()) return false;
      note(command.first, Reply(command.second.wait()));
      return true;
    });
  }

  /// False if there is no such process just now.
  bool kill_one(const std::string& victim) {
    std::map<std::string, std::vector<pid_t>> alive;
    for (const auto& [verb, child] : running_) {
      if (child.running()) alive["client"].push_back(child.pid());
    }
    for (const Checkout& clone : clones_) {
      if (const pid_t pid = daemon_in(clone.path() / ".git/grite"); pid != 0) alive["daemon"].push_back(pid);
    }
    for (const char* parents : {"client", "daemon"}) {
      for (const pid_t parent : alive[parents])
        std::ranges::copy(gits_of(parent), std::back_inserter(alive["git"]));
    }
    return !alive[victim].empty() && ::kill(pick(alive[victim]), SIGKILL) == 0;
  }

  std::vector<std::string> created;
  /// The ids of the claims, by task.
  std::map<std::string, std::string> claimed;
  std::map<int, int> exits;

 private:
  template <class T>
  const T& pick(const std::vector<T>& choices) {
    return choices.at(random_() % choices.size());
  }

  void note(const std::string& verb, const Reply& reply) {
    ++exits[reply.exit];
    if (reply.exit == 0 && verb == "task") created.push_back(reply.data.at("task").at("id"));
    if (reply.exit == 0 && verb == "claim") {
      const bool is_first =
          claimed.emplace(reply.data.at("task").at("id"), reply.data.at("claim").at("id")).second;
      EXPECT_TRUE(is_first) << "two were told yes: " << reply;
    }
    if (reply.exit == 0 || reply.exit == 128 + SIGKILL) return;
    EXPECT_THAT(reply, testing::AnyOf(Exits(Exit::not_found), Exits(Exit::conflict), Exits(Exit::environment),
                                      Exits(Exit::daemon)));
    EXPECT_THAT(reply.err, testing::Not(testing::HasSubstr("doctor")));
  }

  std::vector<Checkout> clones_;
  std::mt19937& random_;
  std::vector<std::pair<std::string, Child>> running_;
  int started_ = 0;
};

TEST(Kills, OfClientsDaemonsAndGitLoseNothingAndLeaveOneHolder) {
  if (!std::filesystem::exists("/proc/thread-self/children")) GTEST_SKIP() << "/proc lists no children";
  const char* asked = std::getenv("KILLS");
  const int count = asked != nullptr ? std::stoi(asked) : 39;
  const int seed = testing::UnitTest::GetInstance()->random_seed();
  SCOPED_TRACE(fmt::format("--gtest_random_seed={}", seed));
  std::mt19937 random(seed);
  Sandbox box;
  const std::vector<Checkout> clones = box.joined_clones(2);
  Load load(clones, random);
  std::map<std::string, int> kills;

  for (int i = 0; i < count; ++i) {
    const std::string victim = Args{"client", "daemon", "git"}.at(i % 3);
    const int served = load.exits[0];
    wait_until("a command to succeed", [&] { return load.keep_up(), load.exits[0] > served; });
    // This picks the moment of the kill; it waits for nothing.
    std::this_thread::sleep_for(std::chrono::microseconds(random() % 30'000));
    wait_until("a " + victim, [&] { return load.kill_one(victim) || (load.keep_up(), false); });
    ++kills[victim];
  }
  load.collect(true);

  sync_all(clones);
  const Checkout witness = box.joined_clone("witness");
  std::map<std::string, Json> tasks;
  std::set<std::string> titles;
  const Json listed = witness.ok({"task", "list"});
  for (const Json& task : listed.at("tasks")) {
    tasks[task.at("id")] = task;
    EXPECT_TRUE(titles.insert(task.at("title")).second) << "made twice: " << task;
  }
  for (const std::string& task : load.created) EXPECT_TRUE(tasks.contains(task)) << task;
  for (const auto& [task, claim] : load.claimed) EXPECT_EQ(tasks[task]["claim"]["id"], claim) << task;
  for (const Checkout& clone : clones) {
    EXPECT_EQ(clone.digest(), witness.digest());
    EXPECT_THAT(clone.grite({"doctor"}), Exits(Exit::ok));
  }
  fmt::print("kills {}; acknowledged {} tasks and {} claims; exits {}\n", testing::PrintToString(kills),
             load.created.size(), load.claimed.size(), testing::PrintToString(load.exits));
}

TEST(KilledWriters, CostNoOtherItsAcknowledgedWrite) {
  Sandbox box;
  const Checkout repo = box.repository().with("GRITE_NO_DAEMON", "1");
  std::vector<std::string> acknowledged;

  for (int round = 0; round < 10; ++round) {
    std::vector<Child> writers;
    writers.reserve(6);
    for (int i = 0; i < 6; ++i) writers.push_back(repo.start({"task", "create", "--title", "Racing"}));
    // By the time that one write is through, the others are at all stages of theirs.
    acknowledged.push_back(repo.create(fmt::format("Round {}", round)));
    for (const Child& writer : writers) writer.kill();
    for (Child& writer : writers) {
      const Reply reply(writer.wait());
      if (reply.exit == 0) acknowledged.push_back(reply.data.at("task").at("id"));
    }
  }

  std::vector<std::string> kept;
  for (const Json& event : repo.events("create")) kept.push_back(event.at("subject"));
  EXPECT_THAT(kept, testing::IsSupersetOf(acknowledged));
  EXPECT_THAT(repo.grite({"doctor"}), Exits(Exit::ok));
}

}  // namespace
}  // namespace grite::test
