#include "grite/state/fold.h"

#include <algorithm>
#include <cassert>
#include <list>

#include "grite/event/redaction.h"
#include "grite/state/fold_standing.h"
#include "grite/state/fold_task.h"

namespace grite {
namespace {

void apply_event(Entry& entry, const Event& event, Hindsight& hindsight) {
  apply_to_task(entry, event, hindsight);
  apply_to_standing(entry.standing, event, hindsight);
}

}  // namespace

History history_of(std::span<const Event> events) {
  std::vector<History::Node> nodes;
  nodes.reserve(events.size());
  for (const Event& event : events) nodes.push_back({event.id, event.ts, event.after});
  return History(nodes);
}

Entry fold(std::span<const Event> events, const History& history) {
  assert(!events.empty());
  Entry entry = {.subject = events.front().subject,
                 .heads = history.heads(),
                 .depth = history.depth(history.order().size() - 1)};
  Hindsight hindsight = {.history = &history};
  Redactions redactions;
  // `hindsight` points to events that it has seen.
  std::list<Event> stand_ins;
  for (const Event& event : events) redactions.note(event);
  for (const std::uint32_t index : history.order()) {
    if (redactions.empty() || !redactions.covers(events[index])) {
      apply_event(entry, events[index], hindsight);
      continue;
    }
    Event& stand_in = stand_ins.emplace_back(events[index]);
    redactions.hide(stand_in);
    apply_event(entry, stand_in, hindsight);
  }
  return entry;
}

Entry fold(std::span<const Event> events) {
  return fold(events, history_of(events));
}

bool extend(Entry& entry, const Event& event) {
  if (event.confirms || event.as<Redact>() != nullptr) return false;
  std::vector<EventId> after = event.after;
  std::ranges::sort(after);
  if (!std::ranges::includes(after, entry.heads)) return false;
  entry.subject = event.subject;
  entry.depth = entry.heads.empty() ? 0 : entry.depth + 1;
  entry.heads = {event.id};
  Hindsight none;
  apply_event(entry, event, none);
  return true;
}

}  // namespace grite
