// Pushes a claim while clones drain a backlog of one priority. The target is at most 1.5 with 16 clones.
// The baseline is one clone, which has no rival. Each clone has 40 tasks' worth of work.

#include <benchmark/benchmark.h>

#include <atomic>

#include "tests/support/drain.h"
#include "tests/support/sandbox.h"
#include "tests/support/wire.h"

namespace grite::test {
namespace {

constexpr int kTasksPerClone = 40;
constexpr double kPushesPerClaimTarget = 1.5;

void drain_backlog(benchmark::State& state) {
  const int clones = static_cast<int>(state.range(0));
  const int tasks = clones * kTasksPerClone;
  Sandbox box;
  const Checkout planner = box.joined_clone("planner");
  write_file(box / "backlog.jsonl", plain_backlog("task", tasks));
  planner.ok({"import", box / "backlog.jsonl"});
  planner.ok({"sync"});
  const Wire claim_wire(box / "claim-wire");
  const Wire close_wire(box / "close-wire");
  std::vector<Checkout> agents = box.joined_clones(clones);
  for (Checkout& agent : agents) agent = claim_wire.attach(agent);
  std::atomic<int> claims = 0;

  while (state.KeepRunning()) {
    drain(agents, [&](const Checkout& agent, const Json& task) {
      ++claims;
      close_wire.attach(agent).ok({"close", task.at("id")});
    });
  }

  const double pushes_per_claim = static_cast<double>(claim_wire.pushes().size()) / tasks;
  state.counters["claims"] = claims.load();
  state.counters["pushes_per_claim"] = pushes_per_claim;
  state.counters["pushes_per_close"] = static_cast<double>(close_wire.pushes().size()) / tasks;
  state.SetLabel(pushes_per_claim <= kPushesPerClaimTarget ? "target met" : "TARGET MISSED");
  if (claims != tasks) state.SkipWithError("the tasks were not claimed once each");
}

BENCHMARK(drain_backlog)
    ->ArgName("clones")
    ->Arg(1)
    ->Arg(16)
    ->Iterations(1)
    ->UseRealTime()
    ->Unit(benchmark::kSecond);

}  // namespace
}  // namespace grite::test
