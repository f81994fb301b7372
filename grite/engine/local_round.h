#pragma once

#include <span>

#include "grite/engine/job.h"
#include "grite/engine/ledger.h"

namespace grite {

/// Whether the job's events must pass a gate before it is answered.
bool goes_to_gate(const Job& job, bool joined);

/// Decides the jobs in order and appends their events as one commit, without the remote.
/// Leaves unanswered a job that must go to a gate after all, and one whose subject is in flight to a gate.
void serve_locally(Ledger& ledger, std::span<Job* const> jobs);

/// Answers a retry whose first try was settled at its gate, and then died. That needs no remote, and an error
/// from one would leave the claim standing with nobody told.
void answer_settled_retry(Ledger& ledger, Job& job);

}  // namespace grite
