#include "miner/report/report.h"

#include <fmt/format.h>

#include <algorithm>
#include <tuple>

namespace grite::miner {
namespace {

std::span<const Write> writes_at(const Trace& trace, StepIndex step) {
  return {std::ranges::lower_bound(trace.writes, step, {}, &Write::step),
          std::ranges::upper_bound(trace.writes, step, {}, &Write::step)};
}

std::string holder_after(std::string_view word, const Trace& trace, const Setback& setback) {
  return setback.holder == kNone ? "" : fmt::format("{}{}", word, trace.actors[setback.holder].name);
}

}  // namespace

std::vector<Problem> problems_of(const Analysis& analysis) {
  std::vector<Problem> problems(all_modes().size());
  for (const Finding& finding : analysis.findings) {
    Problem& problem = problems[static_cast<std::size_t>(finding.mode)];
    if (problem.count++ == 0) problem.costliest = &finding;
    problem.mode = finding.mode;
    problem.wasted += finding.wasted;
  }
  std::erase_if(problems, [](const Problem& problem) { return problem.count == 0; });
  std::ranges::stable_sort(problems, std::greater{},
                           [](const Problem& problem) { return std::tuple(problem.wasted, problem.count); });
  return problems;
}

std::vector<Headline> headlines_of(const Analysis& analysis) {
  const Metrics& metrics = analysis.metrics;
  const auto spread = [](const Percentiles& times) {
    return fmt::format("{} / {}", format_duration(times.p50), format_duration(times.p90));
  };
  return {{"Events", fmt::to_string(metrics.events)},
          {"Claims", fmt::to_string(metrics.claims)},
          {"Collisions", fmt::to_string(metrics.collisions)},
          {"Completions", fmt::to_string(metrics.completions)},
          {"Duplicate rate", fmt::format("{:.1f}%", 100 * metrics.duplicate_rate)},
          {"Overwrites", fmt::to_string(metrics.overwrites)},
          {"Tasks an hour", fmt::format("{:.1f}", metrics.goodput)},
          {"Hold p50 / p90", spread(metrics.hold)},
          {"Wait p50 / p90", spread(metrics.wait)},
          {"Fairness", fmt::format("{:.2f}", metrics.fairness)},
          {"Peak concurrency", fmt::to_string(metrics.peak_concurrency)}};
}

std::string detail_of(const Trace& trace, StepIndex step) {
  if (trace.steps[step].repeat) return "confirmed";
  if (const Setback* refusal = item_at(trace.collisions, step)) {
    return fmt::format("{} refused: {}{}", name_of(refusal->action), name_of(refusal->reason),
                       holder_after(" by ", trace, *refusal));
  }
  if (const Setback* wait = item_at(trace.waits, step)) return holder_after("for ", trace, *wait);
  if (trace.steps[step].kind == Kind::update) {
    std::vector<std::string_view> fields;
    for (const Write& write : writes_at(trace, step)) fields.push_back(name_of(write.field));
    return fmt::to_string(fmt::join(fields, ", "));
  }
  const HoldIndex index = trace.steps[step].kind == Kind::claim ? trace.hold_of(step) : kNone;
  if (index == kNone) return "";
  const Hold& hold = trace.holds[index];
  return fmt::format("held {}: {}", format_duration(hold.length()), name_of(hold.ending));
}

}  // namespace grite::miner
