#include "grite/import/task_history.h"

#include <algorithm>

namespace grite {
namespace {

const Fields* fields_in(const Event& event) {
  if (const auto* create = event.as<Create>()) return &create->fields;
  const auto* update = event.as<Update>();
  return update != nullptr ? &update->fields : nullptr;
}

bool written_together(const Event& a, const Event& b) {
  return a.actor.id == b.actor.id && a.request == b.request && a.ts == b.ts;
}

}  // namespace

TaskHistory::TaskHistory(const View& view, const Subject& subject) {
  view.each_event({.subject = subject}, [&](const Event& event) { events_.push_back(event); });
  // The importer signs the edits of a changed record like any others, but they start with the new origin.
  std::vector<const Event*> imports;
  for (std::size_t i = 0; i < events_.size(); ++i) {
    const Event& event = events_[i];
    if (event.via == Via::import || event.confirms) continue;
    if (const Fields* fields = fields_in(event); fields != nullptr && fields->origin)
      imports.push_back(&event);
    const auto with_event = [&](const Event* start) { return written_together(*start, event); };
    if (std::ranges::none_of(imports, with_event)) own_.push_back(i);
  }
}

std::optional<Timestamp> TaskHistory::last_change() const {
  std::optional<Timestamp> latest;
  for (const std::size_t index : own_) latest = std::max(latest, std::optional(events_[index].ts));
  return latest;
}

bool TaskHistory::changed_at(Timestamp time) const {
  return std::ranges::any_of(own_, [&](std::size_t index) { return events_[index].ts == time; });
}

std::optional<std::string> TaskHistory::body_with(const Origin& origin) const {
  for (const Event& event : events_) {
    const Fields* fields = fields_in(event);
    if (fields != nullptr && fields->body && fields->origin == origin) return fields->body;
  }
  return std::nullopt;
}

RecordComment comment_in(const Event& event) {
  const auto& comment = std::get<Comment>(event.payload);
  return {comment.author.empty() ? event.actor.name : comment.author, comment.written.value_or(event.ts),
          comment.body};
}

}  // namespace grite
