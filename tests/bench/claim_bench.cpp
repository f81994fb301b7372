// Pushes a claim while clones drain a backlog of one priority. The baseline is one clone, which has no rival.

#include <atomic>

#include "tests/bench/stopwatch.h"
#include "tests/support/drain.h"
#include "tests/support/sandbox.h"
#include "tests/support/wire.h"

namespace grite::test {
namespace {

constexpr int kTasksPerClone = 40;

double pushes_per_claim(int clones) {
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
  drain(agents, [&](const Checkout& agent, const Json& task) {
    ++claims;
    close_wire.attach(agent).ok({"close", task.at("id")});
  });
  if (claims != tasks) throw std::runtime_error("the tasks were not claimed once each");
  return static_cast<double>(claim_wire.pushes().size()) / tasks;
}

[[maybe_unused]] const bool kAdded =
    add_row("a claim while 16 clones drain 640 tasks, against one clone", [] {
      return Row{pushes_per_claim(16), pushes_per_claim(1), 1.5, "pushes"};
    });

}  // namespace
}  // namespace grite::test
