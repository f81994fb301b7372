#pragma once

#include <span>

#include "harness/sim/journal.h"
#include "harness/sim_world/memory_transport.h"

namespace grite::harness::sim {

/// The faults of one seed. Each is off in half the seeds or more, and mild or harsh in the rest: with all of
/// them always on, little would get far enough to go wrong. A default Weather has none.
struct Weather {
  /// Of each fetch or push.
  double lost_request = 0;
  double lost_reply = 0;
  double late_push = 0;
  double partial_push = 0;
  double failed_fetch = 0;
  /// Of each command.
  double crash = 0;
  double clock_jump = 0;
  double copy = 0;
  double wipe = 0;
  /// The share of crashes that are power cuts.
  double power_cut = 0;
  /// How far a clock may be from the true time, or jump.
  Duration skew{};

  static Weather draw(Chance& chance);

  /// Of a push of `updates`, or of a fetch if there are none. Counts and traces any fault.
  Fate fate(std::span<const RefUpdate> updates, std::string_view who, Chance& chance, Journal& journal) const;
};

}  // namespace grite::harness::sim
