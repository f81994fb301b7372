#include "grite/state/fold.h"

#include <algorithm>
#include <array>
#include <cassert>
#include <list>

#include "grite/event/redaction.h"
#include "grite/state/fold_standing.h"
#include "grite/state/fold_task.h"

namespace grite {
namespace {

void apply_event(Entry& entry, TaskSets& sets, const Event& event, Hindsight& hindsight) {
  apply_to_task(entry, sets, event, hindsight);
  apply_to_standing(entry.standing, event, hindsight);
}

bool follows_all(const Entry& entry, const Event& event) {
  std::vector<EventId> after = event.after;
  std::ranges::sort(after);
  return std::ranges::includes(after, entry.heads);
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
  TaskSets sets(entry.task);
  Redactions redactions;
  // `hindsight` points to events that it has seen.
  std::list<Event> stand_ins;
  for (const Event& event : events) redactions.note(event);
  for (const std::uint32_t index : history.order()) {
    if (redactions.empty() || !redactions.covers(events[index])) {
      apply_event(entry, sets, events[index], hindsight);
      continue;
    }
    Event& stand_in = stand_ins.emplace_back(events[index]);
    redactions.hide(stand_in);
    apply_event(entry, sets, stand_in, hindsight);
  }
  sets.settle();
  return entry;
}

Entry fold(std::span<const Event> events) {
  return fold(events, history_of(events));
}

std::size_t extend(Entry& entry, std::span<const Event* const> events) {
  TaskSets sets(entry.task);
  std::size_t taken = 0;
  for (const Event* event : events) {
    if (event->confirms || event->as<Redact>() != nullptr || !follows_all(entry, *event)) break;
    entry.subject = event->subject;
    entry.depth = entry.heads.empty() ? 0 : entry.depth + 1;
    entry.heads = {event->id};
    Hindsight none;
    apply_event(entry, sets, *event, none);
    ++taken;
  }
  sets.settle();
  return taken;
}

bool extend(Entry& entry, const Event& event) {
  return extend(entry, std::array{&event}) == 1;
}

}  // namespace grite
