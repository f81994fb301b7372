#include "grite/state/overlay.h"

namespace grite {

void Overlay::put(Entry entry) {
  const Subject subject = entry.subject;
  entries_[subject] = std::move(entry);
}

std::optional<Entry> Overlay::entry(const Subject& subject) const {
  const auto found = entries_.find(subject);
  return found != entries_.end() ? found->second : base_.entry(subject);
}

void Overlay::each_ready(const ReadyQuery& query, const EntryVisitor& visit) const {
  base_.each_ready(query, [&](const Entry& entry) { return changed(entry.subject) || visit(entry); });
}

void Overlay::each_claimed(const EntryVisitor& visit) const {
  const auto claimed_here = [&](const Subject& subject) {
    return changed(subject) && entries_.at(subject).standing.in(Phase::claimed) != nullptr;
  };
  for (const auto& [subject, entry] : entries_) {
    if (claimed_here(subject) && !visit(entry)) return;
  }
  base_.each_claimed([&](const Entry& entry) { return claimed_here(entry.subject) || visit(entry); });
}

std::vector<TaskId> Overlay::children(const TaskId& task) const {
  std::vector<TaskId> children = base_.children(task);
  std::erase_if(children, [&](const TaskId& child) { return changed(child.hex()); });
  for (const auto& [subject, entry] : entries_) {
    if (entry.is_task && entry.task.parent == task) children.push_back(entry.task.id);
  }
  return children;
}

}  // namespace grite
