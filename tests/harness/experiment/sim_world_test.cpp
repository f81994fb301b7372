#include <fmt/format.h>
#include <gmock/gmock.h>

#include <future>

#include "grite/log/git_store.h"
#include "harness/sim_world/sim_engine.h"
#include "tests/support/scratch.h"

namespace grite::harness {
namespace {

using namespace std::chrono_literals;

/// What `walk` visits. It checks that parents come first.
std::map<std::string, CommitId> walked(Store& store, const CommitId& tip,
                                       const std::vector<CommitId>& known) {
  std::map<std::string, CommitId> visited;
  store.walk(tip, known, [&](const CommitId& commit, std::string_view message) {
    for (const auto& [text, earlier] : visited) EXPECT_FALSE(store.reaches(earlier, commit));
    visited.emplace(message, commit);
  });
  return visited;
}

/// The answers of `store` to seeded questions about a seeded graph, with commits named by their messages.
std::vector<std::string> answers_on_random_graph(Store& store, std::uint64_t seed) {
  Chance chance(seed);
  const auto lock = store.lock(LockName::store);
  std::vector<CommitId> commits;
  const auto some = [&](std::uint64_t most) {
    std::vector<CommitId> picked(commits.empty() ? 0 : chance.below(most + 1));
    for (CommitId& commit : picked) commit = commits[chance.below(commits.size())];
    return picked;
  };
  for (int i = 0; i < 30; ++i)
    commits.push_back(store.write_commit(some(3), fmt::format("{}/{}\n", seed, i)));

  std::vector<std::string> answers;
  for (const CommitId& commit : commits) {
    std::string& answer = answers.emplace_back("reaches ");
    for (const CommitId& other : commits) answer += store.reaches(commit, other) ? 'y' : 'n';
    answer += store.reaches(commit, {}) || store.is_commit({}) ? " a stranger" : " independent ";
    for (const CommitId& tip : store.independent(some(6))) answer += store.message(tip);
    std::vector<CommitId> known = some(2);
    known.emplace_back();
    for (const auto& [message, id] : walked(store, commit, known)) answer += " walks " + message;
  }
  return answers;
}

struct SimulatedPair {
  explicit SimulatedPair(std::uint64_t seed = 1) : scheduler(seed) {}

  Outcome perform(SimEngine& in, const Request& request) {
    Caller caller = in.caller(&in.store.disk() == &disk ? "ada" : "bob");
    return in.engine.perform(caller, request);
  }

  void publish_task() {
    SimEngine author(scheduler, disk, view, remote);
    perform(author, CreateRequest{task, {.fields = {.title = "A task"}}});
    Caller caller = author.caller("ada");
    author.engine.sync(caller);
  }

  Scheduler scheduler;
  CommitTable table;
  MemoryRemote remote;
  MemoryDisk disk{table};
  MemoryView view;
  TaskId task{{1}};
};

TEST(SimWorld, TheStoreAnswersAsTheGitStoreDoes) {
  const test::Scratch scratch;
  const auto real = open_git_store(scratch / "grite");
  SimulatedPair world;
  SimProcess process(world.scheduler);
  MemoryStore store(world.disk, process);
  for (std::uint64_t seed = 1; seed <= 4; ++seed)
    EXPECT_EQ(answers_on_random_graph(store, seed), answers_on_random_graph(*real, seed)) << "seed " << seed;
}

TEST(SimWorld, FibersThatWaitInCatchBlocksKeepTheirOwnExceptions) {
  Scheduler scheduler(1);
  std::vector<int> rethrown;
  for (const int id : {1, 2}) {
    const auto body = [&, id] {
      try {
        try {
          throw std::runtime_error(std::to_string(id));
        } catch (...) {
          scheduler.sleep(10ms);
          throw;
        }
      } catch (const std::runtime_error& error) {
        rethrown.push_back(std::stoi(error.what()));
      }
    };
    scheduler.spawn(body, id * 1ms);
  }
  scheduler.run();
  EXPECT_THAT(rethrown, testing::ElementsAre(1, 2));
  EXPECT_EQ(scheduler.now(), Scheduler::kStart + 12ms);
}

/// The gates after a clone and its copy have raced for one task.
Tips refs_after_race(std::uint64_t seed) {
  SimulatedPair world(seed);
  world.publish_task();
  MemoryDisk disk = world.disk;
  const MemoryView view = world.view.copy();
  SimEngine one(world.scheduler, world.disk, world.view, world.remote);
  SimEngine other(world.scheduler, disk, view, world.remote);
  std::vector<Verdict> verdicts;
  for (SimEngine* in : {&one, &other})
    world.scheduler.spawn(
        [&, in] { verdicts.push_back(world.perform(*in, ClaimRequest{world.task}).verdict); });
  world.scheduler.run();
  EXPECT_THAT(verdicts, testing::ElementsAre(Verdict::accepted, Verdict::refused));
  EXPECT_THAT(other.engine.audit(), testing::IsEmpty());
  return world.remote.refs();
}

TEST(SimWorld, ASeedGivesTheSameRaceOnAnyThread) {
  auto elsewhere = std::async(std::launch::async, refs_after_race, 7);
  const Tips here = refs_after_race(7);
  EXPECT_EQ(here, elsewhere.get());
  EXPECT_NE(here, refs_after_race(8));
}

TEST(SimWorld, APushOutlivesItsProcessWhichWritesNothingMore) {
  SimulatedPair world;
  world.publish_task();
  const auto head = world.disk.head();
  SimEngine doomed(world.scheduler, world.disk, world.view, world.remote);
  world.scheduler.spawn([&] { world.perform(doomed, ClaimRequest{world.task}); });
  world.scheduler.after(50ms, [&] { doomed.process.crash(); });
  world.scheduler.run();
  EXPECT_EQ(world.remote.refs().size(), 2U);
  EXPECT_EQ(world.disk.head(), head);
  EXPECT_NE(world.disk.note("pending"), "");

  SimEngine next(world.scheduler, world.disk, world.view, world.remote);
  EXPECT_EQ(world.perform(next, ClaimRequest{world.task}).verdict, Verdict::accepted);
}

TEST(SimWorld, APowerCutSparesOnlySyncedNotes) {
  SimulatedPair world;
  SimProcess process(world.scheduler);
  MemoryStore store(world.disk, process);
  std::set<std::string> left;
  for (int cut = 0; cut < 100; ++cut) {
    store.set_note("cached", "old", Durability::synced);
    store.set_note("cached", "ab", Durability::cached);
    store.set_note("synced", "kept", Durability::synced);
    world.disk.cut_power(world.scheduler.chance());
    left.insert(store.note("cached"));
    EXPECT_EQ(store.note("synced"), "kept");
  }
  EXPECT_THAT(left, testing::ElementsAre("", "a", "ab", "old"));
}

}  // namespace
}  // namespace grite::harness
