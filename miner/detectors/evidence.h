#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "miner/trace/trace.h"

// What detectors share in making their findings.

namespace grite::miner {

/// Calls `visit` with each stretch of `items` that have an equal `key`.
template <class Items, class Key, class Visit>
void each_run(const Items& items, const Key& key, const Visit& visit) {
  const std::span all(items);
  for (std::size_t first = 0, end = 0; first < all.size(); first = end) {
    const auto shared = key(all[first]);
    while (end < all.size() && key(all[end]) == shared) ++end;
    visit(all.subspan(first, end - first));
  }
}

/// Drops kNone and repeats, and keeps the order.
void keep_distinct(std::vector<std::uint32_t>& indexes);

/// Each once, in the order of their first steps.
std::vector<ActorIndex> actors_of(const Trace& trace, std::span<const StepIndex> steps);

/// All of `steps` or, of many, some twenty and at least `needed`: each actor's first before any other, and
/// the last.
std::vector<StepIndex> sample_of(const Trace& trace, std::span<const StepIndex> steps,
                                 std::int64_t needed = 0);

/// `ann`, `ann and bo`, `ann, bo, cy and 4 more`.
std::string names_of(const Trace& trace, std::span<const ActorIndex> actors);

/// Whether a claim was refused, or waits, because another actor held what it asked for.
bool is_kept_out(const Trace& trace, const Setback& setback);
/// Whether it was kept out by a hold of the trace, and left wanting. An actor whose task grite had picked
/// went on to another, and one that withdraws a claim had not waited.
bool is_behind_hold(const Trace& trace, const Setback& setback);

/// How long a hold lasted that its holder was deprived of. Zero for any other, and for kNone.
Duration forfeited(const Trace& trace, HoldIndex hold);

}  // namespace grite::miner
