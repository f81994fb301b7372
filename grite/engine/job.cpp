#include "grite/engine/job.h"

#include <algorithm>
#include <map>

namespace grite {

Outcome Job::take() {
  if (error) std::rethrow_exception(error);
  return std::move(outcome.value());
}

std::vector<Event> sign_all(const State& state, std::vector<Draft> drafts, const Stamp& stamp) {
  std::map<Subject, EventId> newest;
  std::vector<Event> events;
  for (Draft& draft : drafts) {
    if (const auto signed_here = newest.find(draft.subject); signed_here != newest.end()) {
      draft.after = {signed_here->second};
    } else if (const auto entry = state.entry(draft.subject)) {
      draft.after = entry->heads;
    }
    draft.ts = stamp.now;
    draft.via = stamp.via;
    draft.request = stamp.request;
    events.push_back(sign(std::move(draft), stamp.signer));
    newest[events.back().subject] = events.back().id;
  }
  return events;
}

Outcome outcome_of(const State& state, Verdict verdict, std::vector<Event> events,
                   const std::vector<Subject>& subjects) {
  Outcome outcome = {verdict, std::move(events)};
  for (const Subject& subject : subjects)
    outcome.entries.push_back(state.entry(subject).value_or(Entry{subject}));
  return outcome;
}

bool still_stands(const State& state, const Event& event) {
  if (event.as<Claim>() == nullptr) return true;
  const Standing standing = state.entry(event.subject).value_or(Entry{}).standing;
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
