#include "kernels/backend/worker.h"

#include <fcntl.h>
#include <gmock/gmock.h>

#include <set>
#include <thread>

#include "grite/os/file.h"
#include "grite/os/process_identity.h"
#include "tests/support/child.h"

namespace grite::kernels {
namespace {

class Workers : public testing::Test {
 protected:
  /// The worker's number, or the trap as text.
  std::string ask(std::string_view note, Duration deadline = std::chrono::minutes{1},
                  std::size_t extra_bytes = 0) {
    Execution execution{.dims = {1, 20},
                        .buffers = {std::vector<std::byte>(4), std::vector<std::byte>(extra_bytes)},
                        .launches = {{.shared_bytes = 300}},
                        .seed = 4};
    if (const auto trap = pool->run(execution, deadline, note))
      return std::string(name_of(trap->fault)) + ":" + std::to_string(trap->line) + ": " + trap->message;
    return std::to_string(static_cast<int>(load(Element::i32, execution.buffers[0].data(), 0)));
  }

  std::unique_ptr<WorkerPool> pool = std::make_unique<WorkerPool>(
      WorkerSpec{.program = "scripted-worker", .env = Environment({"API_TOKEN=secret"}), .most_workers = 2});
};

TEST_F(Workers, AJobArrivesWholeAsItsBuffersGrow) {
  EXPECT_EQ(ask("sum"), "324");
  EXPECT_EQ(ask("sum", std::chrono::minutes{1}, 5'000'000), "5000324");
}

TEST_F(Workers, InheritNoSecretAndNoDescriptor) {
  const Fd leaky(::open("/dev/null", O_RDONLY));
  EXPECT_EQ(ask("inherited"), "0");
}

TEST_F(Workers, EveryWayToMisbehaveIsATrapAndHarmsNoLaterRun) {
  const std::vector<std::pair<std::string, std::string>> expected = {
      {"trap", "race:7: two [2J writers"},
      {"exit", "mismatch:0: the kernel ended its process"},
      {"crash", "out_of_bounds:0: the kernel's process died"},
      {"babble", "mismatch:0"},
      {"truncate", "mismatch:0: the kernel destroyed"}};
  for (const auto& [note, trap] : expected) {
    EXPECT_THAT(ask(note), testing::StartsWith(trap));
    EXPECT_EQ(ask("sum"), "324") << note;
  }
  EXPECT_THAT([&] { ask("fail"); }, testing::ThrowsMessage<Error>("needs a GPU"));
  EXPECT_EQ(ask("sum"), "324");
}

TEST_F(Workers, SpinningAndSleepingAreBothHangs) {
  EXPECT_THAT(ask("spin", Duration{50}), testing::StartsWith("hang"));
  EXPECT_THAT(ask("sleep", Duration{10}), testing::StartsWith("hang"));
}

TEST_F(Workers, OutliveTheThreadThatStartedThem) {
  std::string first;
  std::thread([&] { first = ask("pid"); }).join();
  EXPECT_EQ(ask("pid"), first);
}

TEST_F(Workers, EndWithTheirPoolAndTakeTheirChildrenAlong) {
  const pid_t worker = std::stoi(ask("pid"));
  const pid_t child = std::stoi(ask("fork"));
  ASSERT_TRUE(identify_process(child));
  pool.reset();
  EXPECT_FALSE(identify_process(worker));
  test::wait_until("the end of the child", [&] { return !identify_process(child); });
}

TEST_F(Workers, ServeManyThreadsWithFewProcesses) {
  std::vector<std::string> pids(8);
  {
    std::vector<std::jthread> threads;
    threads.reserve(pids.size());
    for (std::string& pid : pids) threads.emplace_back([&] { pid = ask("pid"); });
  }
  EXPECT_THAT(pids, testing::Each(testing::MatchesRegex("[0-9]+")));
  EXPECT_LE(std::set(pids.begin(), pids.end()).size(), 2U);
}

}  // namespace
}  // namespace grite::kernels
