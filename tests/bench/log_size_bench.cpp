// No command reads the whole log while the view is current. Each runs in two clones with the same open tasks,
// one of which has 20 times the history, in events and in commits. `growth` is the ratio of the median times.
// The baseline is `rebuild`, which does read it all.

#include <benchmark/benchmark.h>
#include <fmt/core.h>

#include <algorithm>
#include <chrono>

#include "tests/support/drain.h"
#include "tests/support/sandbox.h"

namespace grite::test {
namespace {

constexpr int kTasksPerCommit = 50;
constexpr int kSmallHistory = 10;
constexpr int kLargeHistory = 20 * kSmallHistory;

/// A joined clone whose log holds closed tasks, and a few open ones called `open-0`, `open-1` and so on.
class AgedClone {
 public:
  explicit AgedClone(int commits) {
    for (int i = 0; i < commits; ++i)
      import(plain_backlog(fmt::format("done{}", i), kTasksPerCommit, "closed"));
    import(plain_backlog("open", 40));
    clone_.ok({"sync"});
  }

  double milliseconds_for(const std::vector<Args>& commands) const {
    const auto start = std::chrono::steady_clock::now();
    for (const Args& args : commands) clone_.ok(args);
    return std::chrono::duration<double, std::milli>(std::chrono::steady_clock::now() - start).count();
  }

 private:
  void import(const std::string& backlog) const {
    write_file(box_ / "backlog.jsonl", backlog);
    clone_.ok({"import", box_ / "backlog.jsonl"});
  }

  Sandbox box_;
  Checkout clone_ = box_.joined_clone("clone");
};

double median(std::vector<double> values) {
  std::ranges::sort(values);
  return values.at(values.size() / 2);
}

void time_commands(benchmark::State& state, const std::vector<Args>& commands) {
  static const AgedClone small(kSmallHistory);
  static const AgedClone large(kLargeHistory);
  std::vector<double> small_ms;
  std::vector<double> large_ms;
  while (state.KeepRunning()) {
    small_ms.push_back(small.milliseconds_for(commands));
    large_ms.push_back(large.milliseconds_for(commands));
  }
  state.counters["small_ms"] = median(small_ms);
  state.counters["large_ms"] = median(large_ms);
  state.counters["growth"] = median(large_ms) / median(small_ms);
}

bool register_commands() {
  const std::vector<std::pair<const char*, std::vector<Args>>> cases{
      {"status", {{"status"}}},
      {"list", {{"task", "list"}}},
      {"list_ready", {{"task", "list", "--ready"}}},
      {"show", {{"task", "show", "open-39"}}},
      {"log_of_a_task", {{"log", "open-39"}}},
      {"log_by_an_actor", {{"log", "--by", "nobody"}}},
      {"idle_sync", {{"sync"}}},
      {"comment", {{"task", "comment", "open-39", "--body", "A comment"}}},
      {"comment_and_sync", {{"task", "comment", "open-39", "--body", "A comment"}, {"sync"}}},
      {"claim_any", {{"claim", "task"}}},
      {"reopen_and_close", {{"task", "reopen", "done0-0"}, {"close", "done0-0"}}},
      {"create", {{"task", "create", "--title", "A task", "--blocked-by", "open-39"}}},
      {"baseline_rebuild", {{"rebuild"}}},
  };
  for (const auto& [name, commands] : cases) {
    benchmark::RegisterBenchmark(name, time_commands, commands)
        ->Iterations(11)
        ->UseRealTime()
        ->Unit(benchmark::kMillisecond);
  }
  return true;
}

[[maybe_unused]] const bool kRegistered = register_commands();

}  // namespace
}  // namespace grite::test
