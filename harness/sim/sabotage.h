#pragma once

#include <memory>
#include <string_view>

#include "harness/sim_world/memory_transport.h"

namespace grite::harness::sim {

/// A way to break the protocol from outside the engine, to show that the checks can fail.
enum class Sabotage : std::uint8_t {
  none,
  /// The remote ignores the tip that a push expects.
  blind_push,
  /// A push that gets no answer is taken to have succeeded.
  silence_is_yes,
  /// The record of pending commits is not synced to the disk.
  unsynced_pending,
  /// A power cut undoes the last move of the head.
  unsynced_head,
  /// A walk of the log skips one commit in eight.
  skipped_commits,
  /// Collisions are left out of the commits.
  dropped_refusals,
};

/// The names, in the order of the enumeration after `none`.
inline constexpr std::string_view kSabotageNames =
    "blind-push|silence-is-yes|unsynced-pending|unsynced-head|skipped-commits|dropped-refusals";

/// `none` for any other name.
Sabotage sabotage_named(std::string_view name);

/// `store` with the sabotage, if it is one of a store. A head that a power cut should bring back is left in
/// `older_head`.
std::unique_ptr<Store> sabotaged(Sabotage sabotage, Store& store, std::optional<CommitId>& older_head);
std::shared_ptr<Transport> sabotaged(Sabotage sabotage, std::shared_ptr<Transport> transport,
                                     const MemoryRemote& remote);

}  // namespace grite::harness::sim
