#pragma once

#include <chrono>
#include <cstdint>
#include <string>
#include <vector>

#include "grite/base/json_fwd.h"
#include "grite/base/time.h"

namespace grite::harness {

/// What a run tells its agents. Each is started in its own worktree, under its own actor, as
/// `grite repair-agent PLAN`, where PLAN is this as JSON.
struct Plan {
  /// The label of the run's tasks. Each task has one path: its file.
  std::string label;
  /// A second label, which the run gives each task that is to be tried. Agents claim by it, and take it off a
  /// task that has used up its attempts.
  std::string queue;
  /// A word that names this run. Attempts are tagged with it, and counted by it.
  std::string run;
  /// The user's check, and its command as the run found it. Empty: the built-in check. A task that was
  /// created with another is taken off the queue.
  std::string check;
  std::string check_command;
  /// The branch that fixes land on. It exists, and is checked out nowhere.
  std::string branch;
  /// The remote that holds the branch for all clones. Empty: the agents share one repository.
  std::string remote;
  bool optimize = false;
  /// Empty: the built-in search.
  std::string agent_cmd;
  /// `auto`, `gpu` or `cpu`.
  std::string backend = "auto";
  std::uint64_t seed = 1;
  /// For each task, by all agents together.
  int attempts = 3;
  Duration attempt_limit = std::chrono::minutes(10);
  /// Claims are renewed while the agent lives, so this is how long one outlasts a machine that is lost.
  Duration lease = std::chrono::minutes(5);
  /// For each attempt of the built-in search.
  std::size_t candidates = 1000;
  /// Whether past fixes are used. What was ruled out is never tried again either way.
  bool memory = true;
  /// For the oracle of each agent. 0: one a core.
  unsigned threads = 0;
};

/// The check of the run's tasks: the user's, or the built-in one for its goal.
std::string check_of(const Plan& plan);

Json encode(const Plan& plan);
/// Throws Error (bad input).
Plan decode_plan(const Json& json);

}  // namespace grite::harness
