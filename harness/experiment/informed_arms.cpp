#include "harness/experiment/desk.h"
#include "harness/experiment/log_record.h"

// The arms that share the state of tasks through the log.

namespace grite::harness::experiment {
namespace {

/// Picks by what it last heard, takes the lease, and only then looks.
class CheckingTactic final : public LogTactic {
 public:
  explicit CheckingTactic(Seat& seat) : LogTactic(seat, true) {}

  std::optional<TaskNumber> take() override {
    std::vector<TaskNumber> ready = tasks().ready_tasks();
    if (ready.empty()) {
      tasks().refresh();
      ready = tasks().ready_tasks();
    }
    if (ready.empty()) return std::nullopt;
    const TaskNumber task = ready[seat().dice.below(ready.size())];
    if (!lease(task)) return std::nullopt;
    tasks().refresh();
    if (tasks().is_ready(task)) return task;
    release(task);
    return std::nullopt;
  }
};

class ClaimingTactic final : public LogTactic {
 public:
  explicit ClaimingTactic(Seat& seat) : LogTactic(seat, true) {}

  std::optional<TaskNumber> take() override { return tasks().claim_task(); }
};

}  // namespace

Arm locks_and_state_arm() {
  return log_arm<CheckingTactic>("locks+state", true);
}

Arm grite_arm() {
  return log_arm<ClaimingTactic>("grite", false);
}

}  // namespace grite::harness::experiment
