#include <fmt/format.h>

#include <tuple>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// An actor's step towards a task that was done.
struct Revisit {
  StepIndex done = kNone;
  ActorIndex actor = kNone;
  StepIndex step = kNone;
  /// The actor's hold that was spent on it.
  HoldIndex hold = kNone;
};

/// The claims made after a completion that no gate had accepted. Those after any other have lost to it.
std::vector<HoldIndex> claims_unaware_of(const Trace& trace, StepIndex done) {
  const SubjectIndex subject = trace.steps[done].subject;
  std::vector<HoldIndex> holds;
  if (trace.steps[done].gated || trace.subjects[subject].branches == nullptr) return holds;
  for (auto at = std::ranges::lower_bound(trace.holds, subject, {}, &Hold::subject);
       at != trace.holds.end() && at->subject == subject; ++at) {
    const Hold& hold = *at;
    if (hold.ending != Ending::untold && !trace.follows(hold.claim, done) &&
        came_after(trace, hold.claim, done) && trace.period_of(hold.claim) == trace.period_of(done))
      holds.push_back(trace.hold_of(hold.claim));
  }
  return holds;
}

std::vector<Revisit> revisits_of(const Trace& trace) {
  std::vector<Revisit> revisits;
  const auto add = [&](StepIndex done, StepIndex step, HoldIndex hold) {
    const ActorIndex actor = trace.steps[step].actor;
    if (done == kNone || trace.steps[done].actor == actor) return;
    // It lost at the gate to one who came later.
    if (hold != kNone && finished_before(trace, trace.holds[hold], done)) return;
    const Closing* closing = item_at(trace.closings, done);
    if (closing != nullptr && closing->accepts != kNone) done = closing->accepts;
    if (trace.steps[done].actor != actor) revisits.push_back({done, actor, step, hold});
  };
  for (const Setback& collision : trace.collisions) {
    const bool done = collision.reason == Reason::closed || collision.reason == Reason::submitted;
    // One that waited had asked while the task was still to do.
    const bool waited = collision.waited > Duration{} && collision.withdraws == kNone;
    if (collision.action == Action::claim && done && !collision.picked && !waited)
      add(collision.rival, collision.step, trace.hold_of(collision.withdraws));
  }
  for (HoldIndex at = 0; at < trace.holds.size(); ++at) {
    const Hold& hold = trace.holds[at];
    if (hold.ending != Ending::lost) continue;
    const Kind winner = trace.steps[hold.ended_by].kind;
    if (winner == Kind::close || winner == Kind::submit) add(hold.ended_by, hold.claim, at);
  }
  for (const Completion& completion : trace.completions) {
    const Completion* counted = item_at(trace.completions, completion.duplicate_of);
    if (counted != nullptr && came_after(trace, counted->step, completion.step)) {
      add(completion.step, counted->step, counted->hold);
    } else {
      add(completion.duplicate_of, completion.step, completion.hold);
    }
    for (const HoldIndex hold : claims_unaware_of(trace, completion.step))
      add(completion.step, trace.holds[hold].claim, hold);
  }
  std::ranges::sort(revisits, {},
                    [](const Revisit& one) { return std::tuple(one.done, one.actor, one.step); });
  return revisits;
}

Finding rediscovery_in(const Trace& trace, std::span<const Revisit> revisits) {
  const Revisit& first = revisits.front();
  Finding finding = {.subject = trace.steps[first.step].subject,
                     .actors = {first.actor, trace.steps[first.done].actor}};
  std::vector<StepIndex> steps = {first.done};
  bool claimed = false;
  for (const Revisit& revisit : revisits) {
    if (revisit.hold != kNone) {
      claimed = true;
      steps.push_back(trace.holds[revisit.hold].claim);
      finding.wasted = std::max(finding.wasted, trace.holds[revisit.hold].length());
    }
    steps.push_back(revisit.step);
    if (item_at(trace.completions, revisit.step) != nullptr) finding.visible_in_pull_requests = true;
  }
  finding.evidence = sample_of(trace, steps);
  const char* deed = finding.visible_in_pull_requests ? "completed" : claimed ? "claimed" : "tried to claim";
  finding.summary = fmt::format("{} {} {}, which {} had completed", trace.actors[first.actor].name, deed,
                                trace.label(finding.subject), trace.actor_of(first.done).name);
  return finding;
}

}  // namespace

std::vector<Finding> find_redundant_rediscovery(const Trace& trace, const Thresholds& /*thresholds*/) {
  std::vector<Finding> findings;
  each_run(
      revisits_of(trace), [](const Revisit& one) { return std::pair(one.done, one.actor); },
      [&](std::span<const Revisit> revisits) { findings.push_back(rediscovery_in(trace, revisits)); });
  return findings;
}

}  // namespace grite::miner
