#include "miner/detectors/evidence.h"

#include <fmt/format.h>

#include <unordered_set>

namespace grite::miner {

void keep_distinct(std::vector<std::uint32_t>& indexes) {
  constexpr std::size_t kFew = 32;
  const bool few = indexes.size() <= kFew;
  std::unordered_set<std::uint32_t> seen;
  auto end = indexes.begin();
  for (const std::uint32_t index : indexes) {
    if (index != kNone && (few ? std::find(indexes.begin(), end, index) == end : seen.insert(index).second))
      *end++ = index;
  }
  indexes.erase(end, indexes.end());
}

std::vector<ActorIndex> actors_of(const Trace& trace, std::span<const StepIndex> steps) {
  std::vector<ActorIndex> actors;
  actors.reserve(steps.size());
  for (const StepIndex step : steps) actors.push_back(trace.steps[step].actor);
  keep_distinct(actors);
  actors.shrink_to_fit();
  return actors;
}

std::vector<StepIndex> sample_of(const Trace& trace, std::span<const StepIndex> steps, std::int64_t needed) {
  const std::size_t limit = std::max<std::int64_t>(needed, 20);
  if (steps.size() <= limit) return {steps.begin(), steps.end()};
  std::vector<bool> chosen(steps.size());
  std::unordered_set<ActorIndex> cited;
  for (std::size_t at = 0; at < steps.size() && cited.size() < limit; ++at) {
    chosen[at] = cited.insert(trace.steps[steps[at]].actor).second;
  }
  std::size_t spare = limit - cited.size();
  std::vector<StepIndex> sample;
  for (std::size_t at = 0; at < steps.size(); ++at) {
    if (!chosen[at] && spare > 0) {
      chosen[at] = true;
      --spare;
    }
    if (chosen[at] || at + 1 == steps.size()) sample.push_back(steps[at]);
  }
  return sample;
}

std::string names_of(const Trace& trace, std::span<const ActorIndex> actors) {
  const std::size_t named = actors.size() <= 4 ? actors.size() : 3;
  std::string text;
  for (std::size_t at = 0; at < named; ++at) {
    if (at > 0) text += at + 1 == actors.size() ? " and " : ", ";
    text += trace.actors[actors[at]].name;
  }
  return named == actors.size() ? text : fmt::format("{} and {} more", text, actors.size() - named);
}

bool is_kept_out(const Trace& trace, const Setback& setback) {
  return setback.action == Action::claim &&
         (setback.reason == Reason::held || setback.reason == Reason::overtaken) && setback.holder != kNone &&
         setback.holder != trace.steps[setback.step].actor;
}

bool is_behind_hold(const Trace& trace, const Setback& setback) {
  return is_kept_out(trace, setback) && setback.hold != kNone && !setback.picked &&
         setback.withdraws == kNone;
}

Duration forfeited(const Trace& trace, HoldIndex hold) {
  if (hold == kNone) return {};
  const Ending ending = trace.holds[hold].ending;
  const bool deprived = ending == Ending::lost || ending == Ending::taken_over || ending == Ending::forced ||
                        ending == Ending::superseded || ending == Ending::expired;
  return deprived ? trace.holds[hold].length() : Duration{};
}

}  // namespace grite::miner
