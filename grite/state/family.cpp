#include "grite/state/family.h"

#include <algorithm>
#include <unordered_set>

namespace grite {

const Kin* Family::kin(const TaskId& task) {
  auto found = kin_.find(task);
  if (found == kin_.end()) found = kin_.emplace(task, load(task)).first;
  return found->second ? &*found->second : nullptr;
}

bool Family::descends(const TaskId& task, const TaskId& ancestor) {
  std::unordered_set<TaskId> passed;
  for (const Kin* at = kin(task); at != nullptr && at->parent; at = kin(*at->parent)) {
    if (*at->parent == ancestor) return true;
    if (!passed.insert(*at->parent).second) break;
  }
  return false;
}

bool Family::any_open(const std::vector<TaskId>& tasks) {
  return std::ranges::any_of(tasks,
                             [&](const TaskId& task) { return kin(task) != nullptr && kin(task)->open; });
}

std::vector<TaskId> Family::outside_blockers(const TaskId& task) {
  std::vector<TaskId> blockers = kin(task) != nullptr ? kin(task)->blocked_by : std::vector<TaskId>();
  std::erase_if(blockers, [&](const TaskId& blocker) { return descends(blocker, task); });
  return blockers;
}

Hindrance Family::hindrance(const TaskId& task) {
  const Kin* own = kin(task);
  if (own == nullptr) return {};
  return Hindrance{any_open(own->blocked_by), own->deferred} |
         (own->parent ? shadow(*own->parent) : Hindrance{});
}

Hindrance Family::shadow(const TaskId& task) {
  std::vector<TaskId> line;
  std::unordered_map<TaskId, std::size_t> place;
  std::optional<TaskId> at = task;
  for (; at && kin(*at) != nullptr && !shadows_.contains(*at) && !place.contains(*at);
       at = kin(*at)->parent) {
    place[*at] = line.size();
    line.push_back(*at);
  }
  const auto cast_by = [&](const TaskId& one) {
    return Hindrance{any_open(outside_blockers(one)), kin(one)->deferred};
  };

  Hindrance above;
  if (at && shadows_.contains(*at)) above = shadows_[*at];
  if (at && place.contains(*at)) {
    for (std::size_t i = place[*at]; i < line.size(); ++i) above = above | cast_by(line[i]);
  }
  for (auto one = line.rbegin(); one != line.rend(); ++one) shadows_[*one] = above = above | cast_by(*one);
  return above;
}

}  // namespace grite
