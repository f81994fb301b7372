#include <fmt/format.h>

#include <utility>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// `later` is after `earlier` in the order of their subject.
bool held_at_once(const Trace& trace, const Hold& earlier, const Hold& later) {
  const Via first = trace.steps[earlier.claim].via;
  const Via second = trace.steps[later.claim].via;
  if (earlier.actor == later.actor || (first == Via::gate && second == Via::gate)) return false;
  if (earlier.ended_by == kNone) return true;
  // A takeover may have been found out only at the gate.
  if (earlier.ending == Ending::taken_over && trace.follows(later.claim, earlier.claim) &&
      trace.steps[earlier.ended_by].actor == later.actor)
    return false;
  return !trace.follows(later.claim, earlier.ended_by);
}

/// All but the longest of them were for nothing.
Finding double_claim_of(const Trace& trace, std::span<const HoldIndex> holds) {
  std::vector<StepIndex> claims;
  Duration held{};
  Duration longest{};
  int finished = 0;
  for (const HoldIndex at : holds) {
    const Hold& hold = trace.holds[at];
    claims.push_back(hold.claim);
    held += hold.length();
    longest = std::max(longest, hold.length());
    finished += hold.ending == Ending::closed || hold.ending == Ending::submitted ? 1 : 0;
  }
  const SubjectIndex subject = trace.holds[holds.front()].subject;
  const std::vector<ActorIndex> actors = actors_of(trace, claims);
  return {.subject = subject,
          .actors = actors,
          .evidence = sample_of(trace, claims),
          .summary = fmt::format("{} held {} at once", names_of(trace, actors), trace.label(subject)),
          .wasted = held - longest,
          .visible_in_pull_requests = finished > 1};
}

void find_overlaps_among(const Trace& trace, std::span<const Hold> holds, std::vector<Finding>& findings) {
  std::vector<HoldIndex> overlapping;
  const auto report = [&] {
    keep_distinct(overlapping);
    if (!overlapping.empty()) findings.push_back(double_claim_of(trace, overlapping));
    overlapping.clear();
  };
  // A hold that overlaps any earlier one overlaps the last to begin or the last to end.
  const Hold* previous = nullptr;
  const Hold* lasting = nullptr;
  for (const Hold& hold : holds) {
    if (hold.ending == Ending::untold) continue;
    bool overlaps = false;
    for (const Hold* earlier : {lasting, previous}) {
      if (earlier == nullptr || !held_at_once(trace, *earlier, hold)) continue;
      overlapping.insert(overlapping.end(), {trace.hold_of(earlier->claim), trace.hold_of(hold.claim)});
      overlaps = true;
    }
    if (!overlaps) report();
    previous = &hold;
    if (lasting == nullptr || hold.ended_by >= lasting->ended_by) lasting = &hold;
  }
  report();
}

}  // namespace

std::vector<Finding> find_double_claim(const Trace& trace, const Thresholds& /*thresholds*/) {
  std::vector<Finding> findings;
  each_run(
      trace.holds, [](const Hold& hold) { return hold.subject; },
      [&](std::span<const Hold> holds) { find_overlaps_among(trace, holds, findings); });
  // Claims on paths that overlap have different subjects. The loser's collision ties them.
  for (const Setback& collision : trace.collisions) {
    const HoldIndex lost = trace.hold_of(collision.withdraws);
    if (lost == kNone || collision.hold == kNone || !is_kept_out(trace, collision) ||
        trace.holds[lost].subject == trace.holds[collision.hold].subject)
      continue;
    findings.emplace_back(double_claim_of(trace, std::vector{lost, collision.hold}))
        .evidence.push_back(collision.step);
  }
  return findings;
}

}  // namespace grite::miner
