#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "harness/experiment/setting.h"

namespace grite::harness::experiment {

/// A place in the pool.
using TaskNumber = std::size_t;

struct PoolTask {
  /// Rounds of work.
  int length = 1;
  /// Each is earlier in the pool.
  std::vector<TaskNumber> needs;
};

using Pool = std::vector<PoolTask>;

/// The same for every arm and every number of agents.
Pool make_pool(const Setting& setting);

/// No schedule ends sooner: the work shared out evenly, or the longest chain.
int fewest_rounds(const Pool& pool, std::size_t agents);

/// What the trackers call a task, `task-7`, and back. The way back throws Error for any other text.
std::string task_name(TaskNumber task);
TaskNumber task_number(std::string_view name);

/// One agent's turn at one task. Rounds count from 1.
struct Work {
  std::string agent;
  TaskNumber task = 0;
  int first_round = 0;
  int last_round = 0;

  friend auto operator<=>(const Work&, const Work&) = default;
};

/// What the agent writes into the task, and gives as its reason to close: `task-7 by agent-2 in rounds 3-4`.
std::string note_of(const Work& work);
std::optional<Work> work_in(const std::string& note);

std::size_t distinct_tasks(std::span<const Work> works);

/// How many of `completions` began before all that their task needs had been completed.
std::int64_t dependency_violations(const Pool& pool, std::span<const Work> completions);

}  // namespace grite::harness::experiment
