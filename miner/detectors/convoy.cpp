#include <fmt/format.h>

#include <tuple>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// From one actor's first try to its last, or to the end of its wait, by its own clock.
Duration time_in_line(const Trace& trace, std::span<const Setback* const> tries) {
  const Timestamp first = trace.steps[tries.front()->step].ts;
  Duration longest{};
  for (const Setback* setback : tries) {
    const Step& step = trace.steps[setback->step];
    longest = std::max({longest, setback->waited,
                        step.ts - first + (step.kind == Kind::wait ? setback->waited : Duration{})});
  }
  return longest;
}

}  // namespace

std::vector<Finding> find_convoy(const Trace& trace, const Thresholds& thresholds) {
  std::vector<const Setback*> queued;
  for (const std::vector<Setback>* setbacks : {&trace.collisions, &trace.waits}) {
    for (const Setback& setback : *setbacks) {
      if (is_behind_hold(trace, setback)) queued.push_back(&setback);
    }
  }
  const auto actor_of = [&](const Setback* setback) { return trace.steps[setback->step].actor; };
  std::ranges::sort(queued, {}, [&](const Setback* setback) {
    return std::tuple(setback->hold, actor_of(setback), trace.steps[setback->step].ts, setback->step);
  });

  std::vector<Finding> findings;
  each_run(
      queued, [](const Setback* setback) { return setback->hold; },
      [&](std::span<const Setback* const> line) {
        if (std::ssize(line) < thresholds.convoy) return;
        const Hold& hold = trace.holds[line.front()->hold];
        std::vector<StepIndex> steps = {hold.claim};
        Duration wasted{};
        each_run(line, actor_of, [&](std::span<const Setback* const> tries) {
          steps.push_back(tries.front()->step);
          // A wait may go on behind the next holder.
          wasted += std::min(time_in_line(trace, tries), hold.length());
        });
        if (std::ssize(steps) <= thresholds.convoy) return;
        findings.push_back({.subject = hold.subject,
                            .actors = actors_of(trace, steps),
                            .evidence = sample_of(trace, steps, thresholds.convoy + 1),
                            .summary = fmt::format("{} held {} for {}, and kept {} actors waiting",
                                                   trace.actors[hold.actor].name, trace.label(hold.subject),
                                                   format_duration(hold.length()), steps.size() - 1),
                            .wasted = wasted});
      });
  return findings;
}

}  // namespace grite::miner
