#pragma once

#include <optional>
#include <unordered_map>
#include <vector>

#include "grite/base/id.h"

namespace grite {

/// The little of a task that bears on other tasks.
struct Kin {
  bool open = false;
  bool deferred = false;
  std::optional<TaskId> parent;
  std::vector<TaskId> blocked_by;
};

/// What holds a task back, children aside.
struct Hindrance {
  bool blocked = false;
  bool deferred = false;

  bool operator==(const Hindrance&) const = default;
  friend Hindrance operator|(Hindrance a, Hindrance b) {
    return {a.blocked || b.blocked, a.deferred || b.deferred};
  }
};

/// The rules of inheritance among tasks. It remembers what it has read, so use a new one after a change.
/// Parents that form a cycle, which a merge can make, do no harm.
class Family {
 public:
  virtual ~Family() = default;

  /// Null if there is no such task.
  const Kin* kin(const TaskId& task);
  /// The blockers of `task` that also block its descendants: those that are not among them.
  std::vector<TaskId> outside_blockers(const TaskId& task);
  /// Its own, and what its ancestors pass down.
  Hindrance hindrance(const TaskId& task);
  /// What `task` and its ancestors pass down to its children.
  Hindrance shadow(const TaskId& task);
  /// How many tasks it has read.
  std::size_t size() const { return kin_.size(); }

 protected:
  virtual std::optional<Kin> load(const TaskId& task) = 0;

 private:
  /// A task's place below a root. Each task on a cycle of parents is a root.
  struct Lineage {
    std::size_t depth = 0;
    /// A root's are itself. The jumps are skew-binary, so any ancestor is a logarithm of steps away.
    const Lineage* parent = nullptr;
    const Lineage* jump = nullptr;
    /// The same for all tasks on or below one cycle; else null.
    const Lineage* cycle = nullptr;
  };

  const Lineage& lineage(const TaskId& task);
  bool descends(const TaskId& task, const TaskId& ancestor);
  bool any_open(const std::vector<TaskId>& tasks);

  std::unordered_map<TaskId, std::optional<Kin>> kin_;
  std::unordered_map<TaskId, Hindrance> shadows_;
  std::unordered_map<TaskId, Lineage> lineages_;
};

}  // namespace grite
