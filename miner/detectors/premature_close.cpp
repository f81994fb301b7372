#include <fmt/format.h>

#include <unordered_map>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {

std::vector<Finding> find_premature_close(const Trace& trace, const Thresholds& thresholds) {
  std::unordered_map<StepIndex, StepIndex> undone_by;
  for (const Reopening& reopening : trace.reopenings) {
    if (reopening.ends == kNone) continue;
    const Step& close = trace.steps[reopening.ends];
    const Step& reopen = trace.steps[reopening.step];
    if (reopen.via != Via::import && reopen.actor != close.actor &&
        elapsed(close.ts, reopen.ts) <= thresholds.reopened_within)
      undone_by.try_emplace(reopening.ends, reopening.step);
  }

  std::vector<Finding> findings;
  for (const Closing& closing : trace.closings) {
    const bool failed = closing.verification != kNone && !closing.passed;
    const bool past_check = closing.checked && (failed || (closing.forced && !closing.passed));
    const auto undone = undone_by.find(closing.step);
    if (!past_check && undone == undone_by.end()) continue;
    const Step& close = trace.steps[closing.step];
    Finding finding = {
        .subject = close.subject,
        .actors = {close.actor},
        .evidence = {failed ? closing.verification : kNone, closing.step},
        .summary = fmt::format("{} closed {}", trace.actors[close.actor].name, trace.label(close.subject))};
    if (past_check)
      finding.summary += failed ? " though its check had failed" : " by force, without running its check";
    if (undone != undone_by.end()) {
      const Step& reopen = trace.steps[undone->second];
      finding.actors.push_back(reopen.actor);
      finding.evidence.push_back(undone->second);
      finding.wasted = elapsed(close.ts, reopen.ts);
      finding.summary += fmt::format(", and {} reopened it {} later", trace.actors[reopen.actor].name,
                                     format_duration(finding.wasted));
      // Work that was reviewed, merged and taken up again leaves a second pull request.
      finding.visible_in_pull_requests = closing.accepts != kNone;
    }
    findings.push_back(std::move(finding));
  }
  return findings;
}

}  // namespace grite::miner
