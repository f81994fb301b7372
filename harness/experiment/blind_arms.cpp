#include "harness/experiment/desk.h"
#include "harness/experiment/log_record.h"

// The arms that never look at the state of a task. They close offline and share nothing of it until the
// end, since a clone that had heard of another's close would refuse to repeat it.

namespace grite::harness::experiment {
namespace {

class BlindTactic final : public LogTactic {
 public:
  explicit BlindTactic(Seat& seat) : LogTactic(seat, false) {}

  std::optional<TaskNumber> take() override {
    std::vector<TaskNumber> untried;
    for (TaskNumber task = 0; task < seat().pool_size; ++task) {
      if (!seat().done.contains(task)) untried.push_back(task);
    }
    if (untried.empty()) return std::nullopt;
    const TaskNumber task = untried[seat().dice.below(untried.size())];
    if (!lease(task)) return std::nullopt;
    return task;
  }
};

}  // namespace

Arm none_arm() {
  return log_arm<BlindTactic>("none", false);
}

Arm locks_arm() {
  return log_arm<BlindTactic>("locks", true);
}

}  // namespace grite::harness::experiment
