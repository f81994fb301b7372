#pragma once

#include "harness/experiment/arm.h"

// The shared record of the arms that use grite.

namespace grite::harness::experiment {

/// Imports the pool, as a beads file with its ids and dependencies, and syncs.
void publish_log(const Site& site, const Pool& pool);

/// Reads the log as the founder fetches it, any leases, and the digest of every clone.
Audit audit_log(const Site& site, const Testimony& testimony);

/// The part of that audit which needs only `log`, an export. `miner` is anywhere that grite can run.
Audit audit_export(const Workplace& miner, std::string log, const Testimony& testimony);

template <class Kind>
Arm log_arm(std::string_view name, bool leases) {
  const auto tactic = [](Seat& seat) -> std::unique_ptr<Tactic> { return std::make_unique<Kind>(seat); };
  return {name, leases, tactic, publish_log, audit_log};
}

}  // namespace grite::harness::experiment
