#pragma once

#include "harness/cli/workplace.h"
#include "harness/experiment/channel.h"
#include "harness/experiment/pool.h"

namespace grite::harness::experiment {

/// What an agent is told first.
struct Briefing {
  std::string arm;
  std::string name;
  std::uint64_t seed = 0;
  std::size_t pool_size = 0;
  std::optional<Workplace> leases;
  /// All that was completed from its seat before, and what the last agent there died in.
  std::vector<TaskNumber> done;
  std::optional<Work> abandoned;
};

Json encode_briefing(const Briefing& briefing);

/// Is one scripted agent in `clone`, until the other end goes. It reads a briefing and then orders, and
/// answers each with `answer` or `error`, and with the `us` that it took.
///
/// | `do` | With | `answer` |
/// |---|---|---|
/// | `take` | | a task's number, or null |
/// | `finish` | `work`, its note | whether the close was acknowledged |
/// | `disconnect`, `reconnect`, `deliver` | | null |
/// | `catch_up` | | whether it pushed |
/// | `record` | | its tactic's |
void serve_orders(const Workplace& clone, Channel channel);

}  // namespace grite::harness::experiment
