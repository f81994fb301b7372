#include <algorithm>

#include "grite/base/error.h"
#include "grite/state/rules.h"
#include "grite/state/state_family.h"

namespace grite {
namespace {

/// Judges the claims of one request.
class Claimant {
 public:
  Claimant(const State& state, const ClaimTerms& terms, const Circumstances& circumstances)
      : state_(state),
        terms_(terms),
        circumstances_(circumstances),
        holds_(state, circumstances.now, circumstances.at_gate) {
    check_lease(terms.ttl);
  }

  Decision claim(const Entry& entry, bool file = false) {
    const Turn* turn = entry.standing.heeded(circumstances_.at_gate);
    if (turn != nullptr && (turn->phase != Phase::claimed || turn->live(circumstances_.now))) {
      return refused(entry, collision_with(*turn, Action::claim));
    }
    if (entry.relations.blocked || entry.relations.open_child) {
      return refused(entry, {.reason = Reason::blocked, .blockers = open_blockers(state_, entry.task)});
    }
    const Claim claim = {.expires = circumstances_.now + terms_.ttl,
                         .takes_over = turn != nullptr ? std::optional(turn->id) : std::nullopt,
                         .branch = terms_.branch,
                         .worktree = terms_.worktree,
                         .offline = circumstances_.offline,
                         .file = file,
                         .waited = terms_.waited};
    if (const auto* hold = holds_.overlapping(globs_of(entry, claim), entry.subject)) {
      return refused(entry, collision_with(*hold, Action::claim));
    }
    return accept(entry.subject, claim);
  }

 private:
  Decision refused(const Entry& entry, Collision collision) const {
    collision.waited = terms_.waited;
    return refuse(entry.subject, std::move(collision));
  }

  const State& state_;
  const ClaimTerms& terms_;
  const Circumstances& circumstances_;
  PathHolds holds_;
};

}  // namespace

Decision rule(const State& state, const ClaimRequest& request, const Circumstances& circumstances) {
  Claimant claimant(state, request.terms, circumstances);
  if (request.task) return claimant.claim(task_entry(state, subject_of(*request.task)));

  // With a choice, paths that are only provisionally held are passed over too.
  PathHolds any_holds(state, circumstances.now, false);
  Decision decision = {Verdict::nothing_ready};
  state.each_ready({circumstances.now, request.labels, circumstances.spread}, [&](const Entry& entry) {
    if (any_holds.overlapping(globs_of(entry, {}), entry.subject) != nullptr) return true;
    Decision tried = claimant.claim(entry);
    if (tried.verdict != Verdict::accepted) return true;
    decision = std::move(tried);
    return false;
  });
  return decision;
}

Decision rule(const State& state, const PathClaimRequest& request, const Circumstances& circumstances) {
  if (request.globs.empty())
    throw Error(Exit::bad_input, "there is no path to claim", "name a file, a folder or a glob");
  check_path_count(request.globs.size());
  for (const Glob& glob : request.globs) check_text("path", glob.text, limits::kPath);
  Claimant claimant(state, request.terms, circumstances);
  Decision decision;
  for (const Glob& glob : request.globs) {
    const Subject subject = subject_of(glob);
    if (std::ranges::count(decision.subjects, subject) > 0) continue;
    Decision one = claimant.claim(state.entry_or_empty(subject), glob.file);
    if (one.verdict != Verdict::accepted) return one;
    decision.drafts.push_back(std::move(one.drafts.front()));
    decision.subjects.push_back(subject);
  }
  return decision;
}

}  // namespace grite
