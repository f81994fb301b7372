#include <fmt/format.h>

#include <utility>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

/// `writes` are to one field of one task. Those that conflict are one finding, until a write follows them
/// all.
void find_conflicts_among(const Trace& trace, std::span<const Write> writes, std::vector<Finding>& findings) {
  std::vector<StepIndex> conflicting;
  const auto report = [&] {
    if (conflicting.empty()) return;
    keep_distinct(conflicting);
    const SubjectIndex subject = trace.steps[conflicting.front()].subject;
    const std::vector<ActorIndex> actors = actors_of(trace, conflicting);
    findings.push_back({.subject = subject,
                        .actors = actors,
                        .evidence = sample_of(trace, conflicting),
                        .summary = fmt::format(
                            "{} set the {} of {} to different values, unaware of each other",
                            names_of(trace, actors), name_of(writes.front().field), trace.label(subject))});
    conflicting.clear();
  };
  // Each actor's last write, while no other follows it.
  std::vector<Write> standing;
  for (const Write& write : writes) {
    std::erase_if(standing, [&](const Write& other) {
      return trace.steps[other.step].actor == trace.steps[write.step].actor ||
             trace.follows(write.step, other.step);
    });
    if (standing.empty()) report();
    for (const Write& other : standing) {
      if (other.value != write.value) conflicting.insert(conflicting.end(), {other.step, write.step});
    }
    standing.push_back(write);
  }
  report();
}

}  // namespace

std::vector<Finding> find_conflicting_edit(const Trace& trace, const Thresholds& /*thresholds*/) {
  std::vector<Write> writes;
  for (const Write& write : trace.writes) {
    const Step& step = trace.steps[write.step];
    if (step.kind == Kind::update && step.via != Via::import && trace.subjects[step.subject].branches)
      writes.push_back(write);
  }
  const auto field_of = [&](const Write& write) {
    return std::pair(trace.steps[write.step].subject, write.field);
  };
  std::ranges::stable_sort(writes, {}, field_of);
  std::vector<Finding> findings;
  each_run(writes, field_of, [&](std::span<const Write> run) { find_conflicts_among(trace, run, findings); });
  return findings;
}

}  // namespace grite::miner
