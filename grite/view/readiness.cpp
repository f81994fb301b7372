#include "grite/view/readiness.h"

#include <algorithm>
#include <utility>

#include "grite/state/family.h"
#include "grite/view/schema.h"

namespace grite {
namespace {

/// Reads the indexed columns, not the archived entries.
class TableFamily : public Family {
 public:
  explicit TableFamily(Database& database) : db_(database) {}

 private:
  std::optional<Kin> load(const TaskId& task) override {
    Query row = db_.query(
        "SELECT closed, deferred, parent FROM entries WHERE subject = ? AND task IS NOT NULL", task.hex());
    if (!row.next()) return std::nullopt;
    Kin kin = {row.integer(0) == 0, row.integer(1) != 0};
    if (!row.is_null(2)) kin.parent = row.id<TaskId>(2);
    Query blockers = db_.query("SELECT blocker FROM blockers WHERE task = ?", task);
    while (blockers.next()) kin.blocked_by.push_back(blockers.id<TaskId>(0));
    return kin;
  }

  Database& db_;
};

std::int64_t bits_of(Hindrance hindrance) {
  return (hindrance.blocked ? kBlockedBit : 0) | (hindrance.deferred ? kDeferredBit : 0);
}

}  // namespace

void Readiness::note(const Entry& before, const Entry& after) {
  if (!after.is_task) return;
  const Task& was = before.task;
  const Task& is = after.task;
  const bool toggled = !before.is_task || before.closed() != after.closed();
  const bool moved = !before.is_task || was.parent != is.parent;
  if (toggled) opened_or_closed_.push_back(is.id);
  if (moved) moved_.push_back(is.id);
  if (moved || was.deferred != is.deferred || was.blocked_by != is.blocked_by) stale_.push_back(is.id);
  if ((toggled || moved) && is.parent) stale_.push_back(*is.parent);
  if (moved && was.parent) stale_.push_back(*was.parent);
}

void Readiness::add_children(const TaskId& task, std::vector<TaskId>& tasks) {
  for (Query rows = db_.query("SELECT task FROM entries WHERE parent = ?", task); rows.next();)
    tasks.push_back(rows.id<TaskId>(0));
}

// Whether a blocker is passed down depends on whose descendant it is.
std::size_t Readiness::add_dependents_of_subtrees() {
  std::unordered_set<TaskId> passed;
  while (!moved_.empty()) {
    const TaskId task = moved_.back();
    moved_.pop_back();
    if (!passed.insert(task).second) continue;
    add_children(task, moved_);
    for (const TaskId& dependent : view_.dependents(task)) stale_.push_back(dependent);
  }
  for (const TaskId& task : std::exchange(opened_or_closed_, {})) {
    if (passed.contains(task)) continue;
    for (const TaskId& dependent : view_.dependents(task)) stale_.push_back(dependent);
  }
  return passed.size();
}

std::size_t Readiness::update() {
  const std::size_t moved = add_dependents_of_subtrees();
  TableFamily family(db_);
  std::unordered_set<TaskId> done;
  while (!stale_.empty()) {
    const TaskId task = stale_.back();
    stale_.pop_back();
    if (!done.insert(task).second || family.kin(task) == nullptr) continue;

    Query row = db_.query(
        "SELECT no, hindrance, shadow, (SELECT min(closed) FROM entries WHERE parent = ?) FROM entries WHERE "
        "subject = ?",
        task, task.hex());
    row.next();
    const bool has_child = !row.is_null(3);
    const bool has_open_child = has_child && row.integer(3) == 0;
    const std::int64_t hindrance = bits_of(family.hindrance(task)) | (has_open_child ? kOpenChildBit : 0);
    const std::int64_t shadow = has_child ? bits_of(family.shadow(task)) : 0;
    const bool shadow_changed = shadow != row.integer(2);
    if (hindrance == row.integer(1) && !shadow_changed) continue;
    db_.run("UPDATE entries SET hindrance = ?, shadow = ? WHERE no = ?", hindrance, shadow, row.integer(0));
    if (shadow_changed) add_children(task, stale_);
  }
  return std::max(moved, family.size());
}

}  // namespace grite
