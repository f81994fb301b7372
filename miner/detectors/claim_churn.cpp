#include <fmt/format.h>

#include <span>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

bool ends_in_completion(const Trace& trace, const Hold& hold) {
  if (hold.ended_by == kNone) return false;
  const Kind kind = trace.steps[hold.ended_by].kind;
  return kind == Kind::submit || kind == Kind::close;
}

/// A task's claims count until one completes it. A path or a lock file is never closed, and its name is used
/// again in good order, so there a claim carries on the count only by being abandoned.
void find_churn_among(const Trace& trace, std::span<const Hold> holds, const Thresholds& thresholds,
                      std::vector<Finding>& findings) {
  const SubjectIndex subject = holds.front().subject;
  const bool is_task = trace.subjects[subject].type == TracedSubject::Type::task;
  std::vector<StepIndex> claims;
  Duration wasted{};
  const auto report = [&] {
    if (std::ssize(claims) >= thresholds.churn) {
      const std::vector<ActorIndex> actors = actors_of(trace, claims);
      findings.push_back(
          {.subject = subject,
           .actors = actors,
           .evidence = sample_of(trace, claims, thresholds.churn),
           .summary = fmt::format("{} was claimed {} times {}, by {}", trace.label(subject), claims.size(),
                                  is_task ? "without being closed" : "and abandoned in between",
                                  names_of(trace, actors)),
           .wasted = wasted});
    }
    claims.clear();
    wasted = {};
  };
  for (const Hold& hold : holds) {
    if (hold.ending == Ending::untold || hold.ending == Ending::lost) continue;
    if (!claims.empty() && trace.period_of(claims.back()) != trace.period_of(hold.claim)) report();
    const bool fruitless = is_task ? !ends_in_completion(trace, hold) : is_abandoned(hold, thresholds);
    if (fruitless || !is_task) claims.push_back(hold.claim);
    if (fruitless && hold.ending != Ending::open) wasted += hold.length();
    if (!fruitless) report();
  }
  report();
}

}  // namespace

std::vector<Finding> find_claim_churn(const Trace& trace, const Thresholds& thresholds) {
  std::vector<Finding> findings;
  each_run(
      trace.holds, [](const Hold& hold) { return hold.subject; },
      [&](std::span<const Hold> holds) {
        if (std::ssize(holds) >= thresholds.churn) find_churn_among(trace, holds, thresholds, findings);
      });
  return findings;
}

}  // namespace grite::miner
