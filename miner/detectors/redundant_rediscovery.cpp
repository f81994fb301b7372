#include <fmt/format.h>

#include <map>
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

/// Each hold whose claim neither saw nor was seen by the completion that counts for its open period, with
/// that completion.
std::vector<std::pair<HoldIndex, StepIndex>> holds_beside_completions(const Trace& trace) {
  const auto branches = [&](SubjectIndex subject) { return trace.subjects[subject].branches != nullptr; };
  std::map<std::pair<SubjectIndex, StepIndex>, StepIndex> counted;
  for (const Completion& completion : trace.completions) {
    const SubjectIndex subject = trace.steps[completion.step].subject;
    if (completion.duplicate_of == kNone && branches(subject))
      counted.try_emplace({subject, trace.period_of(completion.step)}, completion.step);
  }
  std::vector<std::pair<HoldIndex, StepIndex>> found;
  for (HoldIndex at = 0; at < trace.holds.size(); ++at) {
    const Hold& hold = trace.holds[at];
    if (hold.ending == Ending::untold || !branches(hold.subject)) continue;
    const auto done = counted.find({hold.subject, trace.period_of(hold.claim)});
    if (done != counted.end() && trace.concurrent(hold.claim, done->second))
      found.emplace_back(at, done->second);
  }
  return found;
}

std::vector<Revisit> revisits_of(const Trace& trace) {
  std::vector<Revisit> revisits;
  const auto add = [&](StepIndex done, StepIndex step, HoldIndex hold) {
    const ActorIndex actor = trace.steps[step].actor;
    if (done == kNone || trace.steps[done].actor == actor) return;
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
  for (const Completion& completion : trace.completions)
    add(completion.duplicate_of, completion.step, completion.hold);
  for (const auto& [hold, done] : holds_beside_completions(trace)) add(done, trace.holds[hold].claim, hold);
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
  const std::string& finisher = trace.actor_of(first.done).name;
  // Of two events that did not see each other, neither is known to be the later.
  const bool unaware =
      (claimed || finding.visible_in_pull_requests) && trace.concurrent(steps[1], first.done);
  finding.summary =
      fmt::format("{} {} {}, {}", trace.actors[first.actor].name, deed, trace.label(finding.subject),
                  unaware ? fmt::format("unaware of {}'s completion", finisher)
                          : fmt::format("which {} had completed", finisher));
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
