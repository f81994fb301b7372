#include "grite/state/cycles.h"

#include <algorithm>
#include <map>
#include <set>
#include <unordered_map>

#include "grite/state/state_family.h"

namespace grite {
namespace {

/// Tarjan's algorithm, without recursion. Each task has two vertices: itself, and what it passes down.
class CycleSearch {
 public:
  CycleSearch(const State& state, bool with_closed)
      : state_(state), family_(state), with_closed_(with_closed) {}

  std::vector<std::vector<TaskId>> run(const std::vector<TaskId>& starts) {
    // Numbered first, so that a cycle is told from a start wherever one lies on it.
    for (const TaskId& start : starts) vertex(start, false);
    for (const TaskId& start : starts) vertex(start, true);
    for (const TaskId& start : starts) explore(vertex(start, false));
    return std::move(cycles_);
  }

 private:
  struct Vertex {
    TaskId task;
    bool shadow = false;
    std::vector<std::size_t> edges;
    std::size_t next_edge = 0;
    std::size_t index = 0;
    std::size_t low = 0;
    /// The index of its knot's root, once the knot is complete.
    std::size_t knot = 0;
  };

  std::size_t vertex(const TaskId& task, bool shadow) {
    const auto [at, added] = numbers_.try_emplace({task, shadow}, vertices_.size());
    if (added) vertices_.push_back({task, shadow});
    return at->second;
  }

  std::vector<std::size_t> edges_of(TaskId task, bool shadow) {
    std::vector<std::size_t> edges;
    const Kin* kin = family_.kin(task);
    if (kin == nullptr || (!shadow && !kin->open && !with_closed_)) return edges;
    for (const TaskId& blocker : shadow ? family_.outside_blockers(task) : kin->blocked_by) {
      edges.push_back(vertex(blocker, false));
    }
    for (const TaskId& child : shadow ? std::vector<TaskId>() : state_.children(task)) {
      edges.push_back(vertex(child, false));
    }
    if (kin->parent) edges.push_back(vertex(*kin->parent, true));
    return edges;
  }

  void enter(std::size_t number) {
    std::vector<std::size_t> edges = edges_of(vertices_[number].task, vertices_[number].shadow);
    Vertex& entered = vertices_[number];
    entered.edges = std::move(edges);
    entered.index = entered.low = ++visited_;
    path_.push_back(number);
    unfinished_.push_back(number);
  }

  void explore(std::size_t start) {
    if (vertices_[start].index == 0) enter(start);
    while (!path_.empty()) {
      const std::size_t number = path_.back();
      Vertex& at = vertices_[number];
      if (at.next_edge < at.edges.size()) {
        const std::size_t next = at.edges[at.next_edge++];
        if (vertices_[next].index == 0) {
          enter(next);
        } else if (vertices_[next].knot == 0) {
          at.low = std::min(at.low, vertices_[next].index);
        }
        continue;
      }
      path_.pop_back();
      if (!path_.empty()) vertices_[path_.back()].low = std::min(vertices_[path_.back()].low, at.low);
      if (at.low == at.index) finish_knot(number);
    }
  }

  void finish_knot(std::size_t root) {
    std::size_t first = root;
    while (vertices_[root].knot == 0) {
      vertices_[unfinished_.back()].knot = vertices_[root].index;
      first = std::min(first, unfinished_.back());
      unfinished_.pop_back();
    }
    std::vector<TaskId> cycle = shortest_cycle(first);
    // Parents that form a cycle knot both kinds of vertex.
    std::vector<TaskId> members = cycle;
    std::ranges::sort(members);
    if (!cycle.empty() && told_.insert(std::move(members)).second) cycles_.push_back(std::move(cycle));
  }

  /// Empty if `start` is alone in its knot and has no edge to itself.
  std::vector<TaskId> shortest_cycle(std::size_t start) const {
    std::unordered_map<std::size_t, std::size_t> came_from;
    std::vector<std::size_t> queue = {start};
    for (std::size_t i = 0; i < queue.size() && !came_from.contains(start); ++i) {
      for (const std::size_t next : vertices_[queue[i]].edges) {
        if (vertices_[next].knot == vertices_[start].knot && came_from.emplace(next, queue[i]).second)
          queue.push_back(next);
      }
    }
    if (!came_from.contains(start)) return {};
    std::vector<TaskId> cycle;
    for (std::size_t at = came_from[start]; at != start; at = came_from[at])
      cycle.push_back(vertices_[at].task);
    cycle.push_back(vertices_[start].task);
    std::ranges::reverse(cycle);
    return cycle;
  }

  const State& state_;
  StateFamily family_;
  bool with_closed_;
  std::map<std::pair<TaskId, bool>, std::size_t> numbers_;
  std::vector<Vertex> vertices_;
  std::vector<std::size_t> path_;
  std::vector<std::size_t> unfinished_;
  std::size_t visited_ = 0;
  std::vector<std::vector<TaskId>> cycles_;
  /// The sorted members of each of `cycles_`.
  std::set<std::vector<TaskId>> told_;
};

}  // namespace

std::vector<std::vector<TaskId>> find_cycles(const State& state, const std::vector<TaskId>& starts,
                                             bool with_closed) {
  return CycleSearch(state, with_closed).run(starts);
}

}  // namespace grite
