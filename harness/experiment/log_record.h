#pragma once

#include "harness/experiment/arm.h"

// The shared record of the arms that use grite.

namespace grite::harness::experiment {

/// Imports the pool, and a lease for each task at any second site, and syncs.
void publish_logs(std::span<const Site> sites, const Pool& pool);

/// Reads the logs as the founders fetch them from the remotes, and the digest of every clone.
Audit audit_logs(std::span<const Site> sites, const Testimony& testimony);

/// The part of that audit which needs only `log`, an export. `miner` is anywhere that grite can run.
Audit audit_export(const Workplace& miner, std::string log, const Testimony& testimony);

template <class Kind>
Arm log_arm(std::string_view name, bool leases) {
  const auto tactic = [](Seat& seat) -> std::unique_ptr<Tactic> { return std::make_unique<Kind>(seat); };
  return {name, leases, tactic, publish_logs, audit_logs};
}

}  // namespace grite::harness::experiment
