#include "grite/log/ancestry.h"

#include <algorithm>
#include <map>
#include <set>

namespace grite {
namespace {

/// The commits that a search has found and not yet passed, highest rank first. By the time one is taken, all
/// its descendants in the search have been, so its mark is final and it never comes back: no visited set is
/// needed.
class Frontier {
 public:
  struct Item {
    CommitId id;
    CommitGraph::Node node;
    bool wanted = false;
  };

  explicit Frontier(CommitGraph& graph) : graph_(graph) {}

  bool has_wanted() const { return wanted_ > 0; }

  /// A commit stays wanted only if it is wanted each time that it is added.
  void add(Item&& item) {
    const bool wanted = item.wanted;
    const std::pair key(item.node.rank, item.id);
    const auto [place, is_new] = items_.try_emplace(key, std::move(item));
    if (is_new && wanted) ++wanted_;
    if (!wanted && std::exchange(place->second.wanted, false)) --wanted_;
  }

  void add_parents(const CommitGraph::Node& node, bool wanted) {
    for (const CommitId& parent : node.parents) add({parent, graph_.parent_of(node, parent), wanted});
  }

  Item take() {
    Item item = std::move(items_.extract(std::prev(items_.end())).mapped());
    if (item.wanted) --wanted_;
    return item;
  }

 private:
  CommitGraph& graph_;
  std::map<std::pair<std::int64_t, CommitId>, Item> items_;
  std::size_t wanted_ = 0;
};

/// The second run cannot meet a false date, since the graph then trusts none.
template <class Search>
auto despite_false_dates(const Search& search) {
  try {
    return search();
  } catch (const CommitGraph::FalseDate&) {
    return search();
  }
}

bool has_parent(const CommitGraph::Node& node, const CommitId& parent) {
  return std::ranges::find(node.parents, parent) != node.parents.end();
}

/// A gate's new tip reaches its old one this way in a step or two, however much of the log lies between them.
bool reaches_along_first_parents(CommitGraph& graph, CommitGraph::Node node, const CommitId& to,
                                 std::int64_t rank) {
  while (!has_parent(node, to)) {
    if (node.parents.empty()) return false;
    node = graph.parent_of(node, node.parents.front());
    if (node.rank <= rank) return false;
  }
  return true;
}

}  // namespace

bool commit_reaches(CommitGraph& graph, const CommitId& from, const CommitId& to) {
  return despite_false_dates([&] {
    const auto start = graph.find(from);
    const auto goal = graph.find(to);
    if (!start || !goal) return false;
    if (from == to || reaches_along_first_parents(graph, *start, to, goal->rank)) return true;
    Frontier frontier(graph);
    frontier.add({to, *goal, true});
    frontier.add_parents(*start, false);
    while (frontier.has_wanted()) {
      const Frontier::Item item = frontier.take();
      if (item.wanted) return false;
      frontier.add_parents(item.node, false);
    }
    return true;
  });
}

std::vector<CommitId> independent_commits(CommitGraph& graph, std::span<const CommitId> commits) {
  std::set<CommitId> tips = despite_false_dates([&] {
    Frontier frontier(graph);
    for (const CommitId& id : commits) frontier.add({id, graph.get(id), true});
    std::set<CommitId> unreached;
    while (frontier.has_wanted()) {
      const Frontier::Item item = frontier.take();
      if (item.wanted) unreached.insert(item.id);
      frontier.add_parents(item.node, false);
    }
    return unreached;
  });
  std::vector<CommitId> result;
  for (const CommitId& id : commits) {
    if (tips.erase(id) != 0) result.push_back(id);
  }
  return result;
}

std::deque<CommitId> commits_since(CommitGraph& graph, const CommitId& tip, std::span<const CommitId> known) {
  return despite_false_dates([&] {
    Frontier frontier(graph);
    frontier.add({tip, graph.get(tip), true});
    for (const CommitId& id : known) {
      if (auto node = graph.find(id)) frontier.add({id, *std::move(node), false});
    }
    std::deque<CommitId> commits;
    while (frontier.has_wanted()) {
      const Frontier::Item item = frontier.take();
      if (item.wanted) commits.push_front(item.id);
      frontier.add_parents(item.node, item.wanted);
    }
    return commits;
  });
}

}  // namespace grite
