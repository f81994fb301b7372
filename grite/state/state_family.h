#pragma once

#include "grite/state/family.h"
#include "grite/state/state.h"

namespace grite {

/// The family of the tasks in a State.
class StateFamily : public Family {
 public:
  explicit StateFamily(const State& state) : state_(state) {}

 private:
  std::optional<Kin> load(const TaskId& task) override;

  const State& state_;
};

/// What `task` waits for: its open blockers and children, and the blockers of its ancestors. At most 20.
std::vector<TaskId> open_blockers(const State& state, const Task& task);

}  // namespace grite
