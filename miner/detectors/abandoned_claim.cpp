#include <fmt/format.h>

#include <string>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

std::string how_abandoned(const Trace& trace, const Hold& hold) {
  switch (hold.ending) {
    case Ending::taken_over:
      return fmt::format("until its lease ran out and {} took over", trace.actor_of(hold.ended_by).name);
    case Ending::forced:
      return fmt::format("until {} released it by force", trace.actor_of(hold.ended_by).name);
    case Ending::exited:
      return "and exited without releasing it";
    case Ending::expired:
      return "until its lease ran out";
    case Ending::open:
      return "and never released it";
    default:
      return fmt::format("until one commit swept away {} claims", hold.released_with);
  }
}

}  // namespace

bool is_abandoned(const Hold& hold, const Thresholds& thresholds) {
  if (!hold.expires && (hold.ending == Ending::open || hold.released_with >= thresholds.sweep)) return true;
  return hold.ending == Ending::expired || hold.ending == Ending::taken_over ||
         hold.ending == Ending::forced || hold.ending == Ending::exited;
}

std::vector<Finding> find_abandoned_claim(const Trace& trace, const Thresholds& thresholds) {
  std::vector<Finding> findings;
  for (const Hold& hold : trace.holds) {
    if (!is_abandoned(hold, thresholds)) continue;
    const bool cleared = hold.ending == Ending::taken_over || hold.ending == Ending::forced;
    findings.push_back({.subject = hold.subject,
                        .actors = {hold.actor, cleared ? trace.steps[hold.ended_by].actor : kNone},
                        .evidence = {hold.claim, hold.ended_by},
                        .summary = fmt::format("{} held {} for {}, {}", trace.actors[hold.actor].name,
                                               trace.label(hold.subject), format_duration(hold.length()),
                                               how_abandoned(trace, hold)),
                        .wasted = hold.length(),
                        .end = hold.end});
  }
  return findings;
}

}  // namespace grite::miner
