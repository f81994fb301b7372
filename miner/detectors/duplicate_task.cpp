#include <fmt/format.h>

#include <utility>

#include "grite/base/similarity.h"
#include "miner/detectors/detectors.h"
#include "miner/detectors/evidence.h"

namespace grite::miner {
namespace {

struct Effort {
  Duration held{};
  bool completed = false;
};

std::vector<Effort> effort_by_subject(const Trace& trace) {
  std::vector<Effort> efforts(trace.subjects.size());
  for (const Hold& hold : trace.holds) efforts[hold.subject].held += hold.length();
  for (const Completion& completion : trace.completions)
    efforts[trace.steps[completion.step].subject].completed = true;
  return efforts;
}

}  // namespace

std::vector<Finding> find_duplicate_task(const Trace& trace, const Thresholds& thresholds) {
  std::vector<std::string_view> titles;
  titles.reserve(trace.creations.size());
  for (const Creation& creation : trace.creations) titles.emplace_back(creation.title);
  const std::vector<Effort> efforts = effort_by_subject(trace);

  std::vector<Finding> findings;
  for (std::vector<std::uint32_t>& creates :
       similar_titles(titles, static_cast<int>(thresholds.similarity))) {
    Duration held{};
    Duration longest{};
    int completed = 0;
    for (std::uint32_t& create : creates) {
      create = trace.creations[create].step;
      const Effort& effort = efforts[trace.steps[create].subject];
      held += effort.held;
      longest = std::max(longest, effort.held);
      completed += effort.completed ? 1 : 0;
    }
    // The clocks only choose which task the finding is named after.
    std::iter_swap(creates.begin(), std::ranges::min_element(
                                        creates, {}, [&](StepIndex step) { return trace.steps[step].ts; }));
    const std::vector<ActorIndex> actors = actors_of(trace, creates);
    if (actors.size() < 2) continue;
    const SubjectIndex subject = trace.steps[creates.front()].subject;
    findings.push_back({.subject = subject,
                        .actors = actors,
                        .evidence = sample_of(trace, creates),
                        .summary = fmt::format("{} created {} tasks with nearly the title of {}",
                                               names_of(trace, actors), creates.size(), trace.label(subject)),
                        .wasted = held - longest,
                        .visible_in_pull_requests = completed > 1});
  }
  return findings;
}

}  // namespace grite::miner
