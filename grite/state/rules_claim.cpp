#include <algorithm>
#include <unordered_set>

#include "grite/state/rules.h"
#include "grite/state/state_family.h"

namespace grite {
namespace {

/// Enough to act on, however many there are.
constexpr std::size_t kBlockersNamed = 20;

std::vector<TaskId> open_blockers(const State& state, const Task& task) {
  StateFamily family(state);
  std::vector<TaskId> open;
  const auto consider = [&](const std::vector<TaskId>& tasks) {
    for (const TaskId& other : tasks) {
      const Kin* kin = open.size() < kBlockersNamed ? family.kin(other) : nullptr;
      if (kin != nullptr && kin->open && std::ranges::count(open, other) == 0) open.push_back(other);
    }
  };
  consider(task.blocked_by);
  consider(state.children(task.id));
  std::unordered_set<TaskId> passed;
  for (auto at = task.parent; at && family.kin(*at) != nullptr && passed.insert(*at).second;
       at = family.kin(*at)->parent) {
    consider(family.outside_blockers(*at));
  }
  return open;
}

Decision grant(const Entry& entry, const ClaimTerms& terms, const Circumstances& circumstances) {
  const Turn* expired = heeded(entry.standing, circumstances);
  return accept(entry.subject,
                Claim{.expires = circumstances.now + terms.ttl,
                      .takes_over = expired != nullptr ? std::optional(expired->id) : std::nullopt,
                      .branch = terms.branch,
                      .worktree = terms.worktree,
                      .offline = circumstances.offline});
}

Decision claim_named(const State& state, const Entry& entry, const ClaimTerms& terms,
                     const Circumstances& circumstances) {
  const Turn* turn = heeded(entry.standing, circumstances);
  if (turn != nullptr && (turn->phase != Phase::claimed || turn->live(circumstances.now))) {
    return refuse(entry.subject, collision_with(*turn, Action::claim));
  }
  if (entry.relations.blocked || entry.relations.open_child) {
    return refuse(
        entry.subject,
        {.action = Action::claim, .reason = Reason::blocked, .blockers = open_blockers(state, entry.task)});
  }
  return grant(entry, terms, circumstances);
}

}  // namespace

Decision rule(const State& state, const ClaimRequest& request, const Circumstances& circumstances) {
  check_lease(request.terms.ttl);
  if (request.task)
    return claim_named(state, task_entry(state, subject_of(*request.task)), request.terms, circumstances);

  Decision decision = {Verdict::nothing_ready};
  state.each_ready({circumstances.now, request.labels, circumstances.spread}, [&](const Entry& entry) {
    Decision tried = claim_named(state, entry, request.terms, circumstances);
    if (tried.verdict != Verdict::accepted) return true;
    decision = std::move(tried);
    return false;
  });
  return decision;
}

}  // namespace grite
