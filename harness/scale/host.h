#pragma once

#include <cstddef>
#include <set>

#include "harness/sim_world/memory_transport.h"

namespace grite::harness {

struct HostTerms {
  Duration push_time{200};
  Duration fetch_time{100};
  /// How many pushes it serves at once. 0: any number.
  std::size_t slots = 0;
};

/// Times the calls to a git host. Each takes its usual time, give or take a tenth. A push moves its refs
/// three quarters of the way through, and a fetch reads them half way. A push that finds no free slot queues,
/// and is dropped if it would outlast grite's default timeout.
class TimedHost {
 public:
  TimedHost(const HostTerms& terms, Scheduler& scheduler) : terms_(terms), scheduler_(scheduler) {}

  Fate fetch();
  Fate push();

 private:
  Duration about(Duration usual);

  HostTerms terms_;
  Scheduler& scheduler_;
  /// When each slot that has been used is free again.
  std::multiset<Timestamp> free_at_;
};

}  // namespace grite::harness
