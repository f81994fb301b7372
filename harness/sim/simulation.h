#pragma once

#include <cstdint>
#include <functional>
#include <map>

#include "harness/sim/journal.h"
#include "harness/sim/sabotage.h"

namespace grite::harness::sim {

/// Runs one random history to its end, or to its first violation. The result depends on the arguments alone,
/// and tracing changes nothing but `trace`. Any thread may call.
SeedResult simulate(std::uint64_t seed, Sabotage sabotage = Sabotage::none, bool tracing = false);

struct Campaign {
  std::uint64_t first_seed = 1;
  std::uint64_t seeds = 1;
  unsigned jobs = 1;
  Sabotage sabotage = Sabotage::none;
};

struct CampaignResult {
  Tally tally;
  std::map<std::uint64_t, Violation> violations;
};

/// Runs each seed, on `jobs` threads. `progress` gets the number done, on the caller's thread.
CampaignResult run_campaign(const Campaign& campaign,
                            const std::function<void(std::uint64_t)>& progress = {});

}  // namespace grite::harness::sim
