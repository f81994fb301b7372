#pragma once

#include <unordered_set>
#include <vector>

#include "grite/state/entry.h"
#include "grite/view/view.h"

namespace grite {

/// Keeps the `hindrance` column true, at the cost of the tasks that a change can reach and no others.
class Readiness {
 public:
  Readiness(Database& database, const View& view) : db_(database), view_(view) {}

  /// Notes that a subject went from `before` to `after`.
  void note(const Entry& before, const Entry& after);
  /// Works the noted changes through, once their rows are all written. Returns how many tasks it read.
  std::size_t update();

 private:
  void add_children(const TaskId& task, std::vector<TaskId>& tasks);
  std::size_t add_dependents_of_subtrees();

  Database& db_;
  const View& view_;
  std::vector<TaskId> stale_;
  std::vector<TaskId> opened_or_closed_;
  std::vector<TaskId> moved_;
};

}  // namespace grite
