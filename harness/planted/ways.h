#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "harness/planted/story.h"

// What each way expects follows from the modes' definitions alone. It is never changed to suit a detector.
// The definitions are causal: the order of two steps that did not see each other is no part of the truth.

namespace grite::harness::planted {

/// One way for a mode to happen, or just not to.
struct Way {
  std::string_view name;
  void (*write)(Story&);
  /// Absent: any in which each actor sees what the others have done.
  std::optional<Venue> venue;
};

struct Ways {
  std::vector<Way> planted;
  std::vector<Way> near_misses;
};

Ways race_ways();
Ways starvation_ways();
Ways conflict_ways();
Ways rediscovery_ways();
Ways duplicate_ways();
Ways double_claim_ways();
Ways abandoned_ways();
Ways zombie_ways();
Ways churn_ways();
Ways convoy_ways();
Ways deadlock_ways();
Ways premature_ways();

std::vector<Way> orderly_ways();

}  // namespace grite::harness::planted
