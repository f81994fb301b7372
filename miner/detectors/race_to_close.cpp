#include <fmt/format.h>

#include <map>
#include <tuple>

#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

struct Finisher {
  SubjectIndex subject = kNone;
  StepIndex period = kNone;
  StepIndex step = kNone;
  /// A close that only accepts a submit.
  bool accepts = false;
  /// The submit or close that it was refused for.
  StepIndex rival = kNone;
  Duration wasted{};
};

bool is_refused_finish(const Trace& trace, const Setback& collision) {
  if (collision.action != Action::close && collision.action != Action::submit) return false;
  if (collision.reason == Reason::unchecked || collision.holder == trace.steps[collision.step].actor)
    return false;
  return collision.rival == kNone || trace.steps[collision.rival].via != Via::import;
}

std::vector<Finisher> finishers_of(const Trace& trace) {
  std::vector<Finisher> finishers;
  const auto add = [&](StepIndex step, StepIndex made_at) -> Finisher& {
    return finishers.emplace_back(Finisher{trace.steps[step].subject, trace.period_of(made_at), step});
  };
  for (const Completion& completion : trace.completions) {
    Finisher& finisher = add(completion.step, completion.step);
    if (completion.duplicate_of != kNone && completion.hold != kNone)
      finisher.wasted = trace.holds[completion.hold].length();
  }
  for (const Closing& closing : trace.closings) {
    if (closing.accepts != kNone) add(closing.step, closing.step).accepts = true;
  }
  for (const Setback& collision : trace.collisions) {
    if (!is_refused_finish(trace, collision)) continue;
    Finisher& finisher =
        add(collision.step, collision.withdraws != kNone ? collision.withdraws : collision.step);
    finisher.rival = collision.rival;
    finisher.wasted = forfeited(trace, collision.own);
  }
  std::ranges::sort(finishers, {},
                    [](const Finisher& one) { return std::tuple(one.subject, one.period, one.step); });
  return finishers;
}

/// A review is no race: a close that accepts takes part only if there is another, or one was refused for it.
std::vector<StepIndex> racing_steps(std::span<const Finisher> period) {
  const bool rival_reviews = std::ranges::count(period, true, &Finisher::accepts) > 1;
  std::vector<StepIndex> steps;
  for (const Finisher& one : period) {
    if (!one.accepts || rival_reviews || std::ranges::count(period, one.step, &Finisher::rival) > 0)
      steps.push_back(one.step);
  }
  return steps;
}

/// An actor's hold is lost once, however often it tries.
Duration lost_in_race(const Trace& trace, std::span<const Finisher> period) {
  std::map<ActorIndex, Duration> by_actor;
  Duration sum{};
  for (const Finisher& one : period) {
    Duration& counted = by_actor[trace.steps[one.step].actor];
    sum += std::max(one.wasted - counted, Duration{});
    counted = std::max(counted, one.wasted);
  }
  return sum;
}

}  // namespace

std::vector<Finding> find_race_to_close(const Trace& trace, const Thresholds& /*thresholds*/) {
  std::vector<Finding> findings;
  const auto period_of = [](const Finisher& one) { return std::pair(one.subject, one.period); };
  each_run(finishers_of(trace), period_of, [&](std::span<const Finisher> period) {
    if (period.size() < 2) return;
    std::vector<StepIndex> steps = racing_steps(period);
    const std::vector<ActorIndex> actors = actors_of(trace, steps);
    if (actors.size() < 2) return;
    const SubjectIndex subject = period.front().subject;
    const auto completed = std::ranges::count_if(
        steps, [&](StepIndex step) { return item_at(trace.completions, step) != nullptr; });
    findings.push_back({.subject = subject,
                        .actors = actors,
                        .evidence = sample_of(trace, steps),
                        .summary = fmt::format("{} each {} {}", names_of(trace, actors),
                                               completed >= std::ssize(actors) ? "finished" : "went to close",
                                               trace.label(subject)),
                        .wasted = lost_in_race(trace, period),
                        .visible_in_pull_requests = completed > 1});
  });
  return findings;
}

}  // namespace grite::miner
