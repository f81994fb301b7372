#include "grite/state/family.h"

#include <algorithm>

namespace grite {

const Kin* Family::kin(const TaskId& task) {
  auto found = kin_.find(task);
  if (found == kin_.end()) found = kin_.emplace(task, load(task)).first;
  return found->second ? &*found->second : nullptr;
}

const Family::Lineage& Family::lineage(const TaskId& task) {
  std::vector<Lineage*> line;
  const Lineage* above = nullptr;
  for (std::optional<TaskId> at = task; at && kin(*at) != nullptr && above == nullptr;
       at = kin(*at)->parent) {
    const auto [found, added] = lineages_.try_emplace(*at);
    if (added) {
      line.push_back(&found->second);
    } else {
      above = &found->second;
    }
  }
  for (; above != nullptr && above->parent == nullptr; line.pop_back())
    *line.back() = {0, line.back(), line.back(), above};
  for (; !line.empty(); line.pop_back()) {
    Lineage& one = *line.back();
    if (above == nullptr) {
      one = {0, &one, &one};
    } else {
      const Lineage* far = above->jump;
      const bool even = above->depth - far->depth == far->depth - far->jump->depth;
      one = {above->depth + 1, above, even ? far->jump : above, above->cycle};
    }
    above = &one;
  }
  return lineages_.at(task);
}

bool Family::descends(const TaskId& task, const TaskId& ancestor) {
  if (kin(task) == nullptr || !kin(task)->parent) return false;
  if (kin(task)->parent == ancestor) return true;
  const Lineage& top = lineage(ancestor);
  const Lineage* at = &lineage(task);
  if (top.depth == 0 && top.cycle != nullptr) return at->cycle == top.cycle;
  if (at->depth <= top.depth) return false;
  while (at->depth > top.depth) at = at->jump->depth >= top.depth ? at->jump : at->parent;
  return at == &top;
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
