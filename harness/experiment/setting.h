#pragma once

#include <cstddef>
#include <cstdint>
#include <random>
#include <string>
#include <string_view>

namespace grite::harness::experiment {

/// What goes wrong in a trial, or makes it harder than the study's.
struct Scenario {
  std::string_view name;
  /// Tasks take several rounds, and need others done first.
  bool uneven = false;
  /// Agents are killed while they hold a task.
  bool crashes = false;
  /// Clocks are apart by more than a lease.
  bool skew = false;
  /// Half of the agents lose the remote for a while, and work on.
  bool partition = false;
};

/// Throws Error (bad input) if there is none of this name.
const Scenario& scenario_named(std::string_view name);

/// All that decides one trial, but for who wins a race.
struct Setting {
  std::string arm;
  Scenario scenario;
  std::size_t agents = 0;
  std::size_t tasks = 0;
  std::uint64_t seed = 0;
};

/// Numbers that are the same on every platform for a seed and a purpose.
class Dice {
 public:
  Dice(std::uint64_t seed, std::string_view purpose);

  /// A number in [0, bound).
  std::size_t below(std::size_t bound) { return engine_() % bound; }

 private:
  std::mt19937_64 engine_;
};

}  // namespace grite::harness::experiment
