#include "grite/engine/job.h"

#include "grite/event/hash.h"

namespace grite {

Outcome Job::take() {
  if (error) std::rethrow_exception(error);
  return std::move(outcome.value());
}

RequestId next_request(const RequestId& request) {
  return hash_of<RequestId>(request.hex());
}

Outcome outcome_of(const State& state, Verdict verdict, std::vector<Event> events,
                   const std::vector<Subject>& subjects) {
  Outcome outcome = {verdict, std::move(events)};
  for (const Subject& subject : subjects) outcome.entries.push_back(state.entry_or_empty(subject));
  return outcome;
}

bool still_stands(const State& state, const Event& event) {
  if (event.as<Claim>() == nullptr) return true;
  const Standing standing = state.entry_or_empty(event.subject).standing;
  const std::optional<Turn>& layer = event.via == Via::lane ? standing.provisional : standing.gated;
  return layer && layer->named_by(event.id);
}

std::optional<Outcome> earlier_outcome(const View& view, const Caller& caller) {
  if (!caller.retry) return std::nullopt;
  std::vector<Event> events = view.events_of(caller.request);
  std::erase_if(events, [&](const Event& event) { return !still_stands(view, event); });
  if (events.empty()) return std::nullopt;
  std::vector<Subject> subjects;
  subjects.reserve(events.size());
  for (const Event& event : events) subjects.push_back(event.subject);
  const Verdict verdict = events.front().as<Collision>() != nullptr ? Verdict::refused : Verdict::accepted;
  return outcome_of(view, verdict, std::move(events), subjects);
}

}  // namespace grite
