#include "grite/state/state_family.h"

#include <algorithm>
#include <unordered_set>

namespace grite {
namespace {

/// Enough to act on, however many there are.
constexpr std::size_t kBlockersNamed = 20;

}  // namespace

std::optional<Kin> StateFamily::load(const TaskId& task) {
  std::optional<Entry> entry = state_.entry(task.hex());
  if (!entry || !entry->is_task) return std::nullopt;
  return Kin{!entry->closed(), entry->task.deferred, entry->task.parent, std::move(entry->task.blocked_by)};
}

std::vector<TaskId> open_blockers(const State& state, const Task& task) {
  StateFamily family(state);
  std::vector<TaskId> open;
  const auto consider = [&](const std::vector<TaskId>& tasks) {
    for (const TaskId& other : tasks) {
      const Kin* kin = open.size() < kBlockersNamed ? family.kin(other) : nullptr;
      if (kin != nullptr && kin->open && std::ranges::count(open, other) == 0) open.push_back(other);
    }
  };
  consider(task.blocked_by);
  consider(state.children(task.id));
  std::unordered_set<TaskId> passed;
  for (auto at = task.parent; at && family.kin(*at) != nullptr && passed.insert(*at).second;
       at = family.kin(*at)->parent) {
    consider(family.outside_blockers(*at));
  }
  return open;
}

}  // namespace grite
