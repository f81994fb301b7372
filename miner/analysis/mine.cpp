#include "miner/analysis/mine.h"

#include <tuple>

#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

void complete(const Trace& trace, Mode mode, Finding& finding) {
  finding.mode = mode;
  keep_distinct(finding.actors);
  keep_distinct(finding.evidence);
  const auto time_of = [&](StepIndex step) { return trace.steps[step].ts; };
  const auto [first, last] = std::ranges::minmax(finding.evidence, {}, time_of);
  finding.start = time_of(first);
  finding.end = finding.end == Timestamp{} ? time_of(last) : std::max(finding.end, time_of(last));
}

bool is_costlier(const Finding& a, const Finding& b) {
  return std::tie(b.wasted, a.mode, a.subject, a.evidence, a.summary) <
         std::tie(a.wasted, b.mode, b.subject, b.evidence, b.summary);
}

}  // namespace

Analysis mine(const Trace& trace, const MineOptions& options) {
  Analysis analysis;
  const std::size_t stages = all_modes().size() + 1;
  std::size_t done = 0;
  const auto advance = [&] {
    if (options.progress) options.progress(++done, stages);
  };
  for (const ModeInfo& info : all_modes()) {
    if (options.modes.empty() || std::ranges::count(options.modes, info.mode) > 0) {
      for (Finding& finding : info.detect(trace, options.thresholds)) {
        complete(trace, info.mode, finding);
        if (!options.since || finding.end >= *options.since) analysis.findings.push_back(std::move(finding));
      }
    }
    advance();
  }
  std::ranges::sort(analysis.findings, is_costlier);
  analysis.metrics = measure(trace, options.since);
  advance();
  return analysis;
}

}  // namespace grite::miner
