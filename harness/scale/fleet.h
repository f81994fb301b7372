#pragma once

#include <array>
#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "harness/scale/host.h"

namespace grite::harness {

enum class Load : std::uint8_t {
  /// Every clone asks for any task, all within one push's time.
  burst,
  /// Clones start over one task's time. Each claims, then works, closes and claims again.
  steady,
  /// A burst in which each clone claims a file of its own.
  paths,
  /// A burst at a host that serves few pushes at once.
  queued,
  /// A burst by agents in worktrees, which share their clone's daemon.
  worktrees,
};

/// In the order of Load.
inline constexpr std::array<std::string_view, 5> kLoadNames = {"burst", "steady", "paths", "queued",
                                                               "worktrees"};
inline constexpr std::size_t kWorktreesPerClone = 16;

struct FleetPlan {
  Load load = Load::burst;
  /// Each has a clone of its own, except under Load::worktrees.
  std::size_t agents = 1;
  /// Only Load::queued heeds its slots.
  HostTerms host = {.slots = 8};
  /// A task takes from half to one and a half times this.
  Duration work = std::chrono::minutes{20};
  /// How many tasks each agent closes under Load::steady.
  std::size_t rounds = 1;
  std::uint64_t seed = 1;

  std::string_view load_name() const { return kLoadNames.at(static_cast<std::size_t>(load)); }
  std::size_t clones() const {
    return load == Load::worktrees ? (agents + kWorktreesPerClone - 1) / kWorktreesPerClone : agents;
  }
};

/// What one kind of request cost, won or not.
struct RequestCosts {
  /// For each request, the simulated seconds until its answer.
  std::vector<double> waits;
  std::int64_t pushes = 0;
  std::int64_t fetches = 0;
  /// Those that ended in exit 5.
  std::int64_t gave_up = 0;
};

struct FleetCosts {
  /// Under Load::steady, less each agent's first.
  RequestCosts claims;
  RequestCosts closes;
};

/// Runs a real engine for each clone, over one simulated remote. `agents_done` hears of those that finish.
/// Throws Error if two agents win one thing, or a request is refused that nothing stood in the way of.
FleetCosts run_fleet(const FleetPlan& plan, const std::function<void(std::size_t)>& agents_done);

}  // namespace grite::harness
