#include "grite/state/history.h"

#include <algorithm>
#include <tuple>

namespace grite {
namespace {

using NodeIndexes = std::unordered_map<EventId, std::uint32_t>;

/// An id is a hash of the parents' ids among other things, so there is no cycle.
std::vector<std::uint32_t> node_depths(std::span<const History::Node> nodes, const NodeIndexes& indexes) {
  constexpr std::uint32_t kUnset = UINT32_MAX;
  std::vector<std::uint32_t> depths(nodes.size(), kUnset);
  std::vector<std::uint32_t> stack;
  for (std::uint32_t start = 0; start < nodes.size(); ++start) {
    stack.push_back(start);
    while (!stack.empty()) {
      const std::uint32_t node = stack.back();
      const std::size_t height = stack.size();
      std::uint32_t depth = 0;
      for (const EventId& id : depths[node] == kUnset ? nodes[node].after : std::span<const EventId>()) {
        const auto parent = indexes.find(id);
        if (parent == indexes.end()) continue;
        if (depths[parent->second] == kUnset) {
          stack.push_back(parent->second);
        } else {
          depth = std::max(depth, depths[parent->second] + 1);
        }
      }
      if (stack.size() > height) continue;
      if (depths[node] == kUnset) depths[node] = depth;
      stack.pop_back();
    }
  }
  return depths;
}

}  // namespace

History::History(std::span<const Node> nodes) {
  place_of_.reserve(nodes.size());
  for (std::uint32_t i = 0; i < nodes.size(); ++i) {
    if (place_of_.emplace(nodes[i].id, i).second) order_.push_back(i);
  }
  const std::vector<std::uint32_t> depths = node_depths(nodes, place_of_);
  std::ranges::sort(order_, [&](std::uint32_t a, std::uint32_t b) {
    return std::tie(depths[a], nodes[a].ts, nodes[a].id) < std::tie(depths[b], nodes[b].ts, nodes[b].id);
  });
  for (std::uint32_t place = 0; place < order_.size(); ++place) place_of_[nodes[order_[place]].id] = place;
  link(nodes, depths);
}

void History::link(std::span<const Node> nodes, const std::vector<std::uint32_t>& depths) {
  places_.resize(order_.size());
  std::vector<bool> followed(order_.size());
  std::size_t open_ends = 0;
  for (std::uint32_t at = 0; at < order_.size(); ++at) {
    Place& place = places_[at];
    place.depth = depths[order_[at]];
    place.run = at;
    const std::span<const EventId> after = nodes[order_[at]].after;
    for (const EventId& id : after) {
      const auto found = place_of_.find(id);
      if (found == place_of_.end()) continue;
      const std::uint32_t parent = found->second;
      place.parents.push_back(parent);
      place.floor = std::max(place.floor, places_[parent].floor);
      if (followed[parent]) continue;
      followed[parent] = true;
      --open_ends;
      if (after.size() == 1) place.run = places_[parent].run;
    }
    if (++open_ends == 1) place.floor = at + 1;
  }
  for (std::uint32_t at = 0; at < order_.size(); ++at) {
    if (!followed[at]) heads_.push_back(nodes[order_[at]].id);
  }
  std::ranges::sort(heads_);
}

bool History::reaches(const EventId& later, const EventId& earlier) const {
  const auto from = place_of_.find(later);
  const auto to = place_of_.find(earlier);
  if (from == place_of_.end() || to == place_of_.end()) return false;
  const std::uint32_t target = to->second;
  const std::uint32_t missed = 2 * target + 1;
  const std::uint32_t reached = missed + 1;
  answers_.resize(places_.size());

  // The runs on the way down, each with the number of its parents that have been tried.
  std::vector<std::pair<std::uint32_t, std::size_t>> path;
  for (std::uint32_t at = from->second;;) {
    const std::uint32_t run = places_[at].run;
    if (at >= target) {
      if (places_[at].floor > target || run == places_[target].run || answers_[run] == reached) break;
      if (answers_[run] != missed) path.emplace_back(run, 0);
    }
    for (; !path.empty() && path.back().second == places_[path.back().first].parents.size(); path.pop_back())
      answers_[path.back().first] = missed;
    if (path.empty()) return false;
    at = places_[path.back().first].parents[path.back().second++];
  }
  for (const auto& [run, tried] : path) answers_[run] = reached;
  return true;
}

}  // namespace grite
