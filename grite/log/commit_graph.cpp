#include "grite/log/commit_graph.h"

#include <algorithm>

#include "grite/log/commit_text.h"
#include "grite/log/damage.h"

namespace grite {
namespace {

/// The date of a commit without parents: 2001-09-09.
constexpr std::int64_t kFirstRank = 1'000'000'000;
/// A foreign date after 2100 is ignored. That leaves room for as many descendants as there will ever be.
constexpr std::int64_t kLatestForeignDate = 4'102'444'800;
constexpr std::int64_t kLatestOwnDate = std::int64_t{1} << 33;
constexpr std::size_t kRecentNodes = 8192;

DamagedStore missing_commit(const CommitId& id) {
  return DamagedStore("commit " + id.hex() + " is missing");
}

}  // namespace

std::optional<CommitGraph::Stored> CommitGraph::load(const CommitId& id) {
  if (const auto recent = recent_.find(id); recent != recent_.end()) return Stored{recent->second, true};
  const auto text = objects_.read_commit(id);
  if (!text) return std::nullopt;
  auto commit = parse_commit(*text);
  if (!commit) throw DamagedStore("commit " + id.hex() + " is malformed");

  Stored stored{.node = {commit->date, std::move(commit->parents)}, .ranked = true};
  if (const auto derived = derived_.find(id); derived != derived_.end()) {
    stored.node.rank = derived->second;
  } else if (!trust_dates_ || !commit->own || commit->date < kFirstRank || commit->date > kLatestOwnDate) {
    stored.node.rank = commit->date > kLatestForeignDate ? kFirstRank : std::max(commit->date, kFirstRank);
    stored.ranked = false;
  }
  if (stored.ranked) remember(id, stored.node);
  return stored;
}

/// Depth first, without recursion: a chain of foreign commits may be of any length.
CommitGraph::Node CommitGraph::rank_from_parents(const CommitId& id, Node node) {
  struct Step {
    CommitId id;
    Node node;
    std::size_t next_parent = 0;
  };
  std::vector<Step> path = {{id, std::move(node)}};
  while (true) {
    Step& step = path.back();
    if (step.next_parent < step.node.parents.size()) {
      const CommitId parent_id = step.node.parents[step.next_parent];
      auto parent = load(parent_id);
      if (!parent) throw missing_commit(parent_id);
      if (parent->ranked) {
        step.node.rank = std::max(step.node.rank, parent->node.rank + 1);
        ++step.next_parent;
      } else {
        path.push_back({parent_id, std::move(parent->node)});
      }
      continue;
    }
    derived_[step.id] = step.node.rank;
    remember(step.id, step.node);
    if (path.size() == 1) return std::move(step.node);
    path.pop_back();
  }
}

void CommitGraph::remember(const CommitId& id, const Node& node) {
  if (recent_.size() >= kRecentNodes) recent_.clear();
  recent_.emplace(id, node);
}

std::optional<CommitGraph::Node> CommitGraph::find(const CommitId& id) {
  auto stored = load(id);
  if (!stored) return std::nullopt;
  return stored->ranked ? std::move(stored->node) : rank_from_parents(id, std::move(stored->node));
}

CommitGraph::Node CommitGraph::get(const CommitId& id) {
  auto node = find(id);
  if (!node) throw missing_commit(id);
  return *std::move(node);
}

CommitGraph::Node CommitGraph::parent_of(const Node& child, const CommitId& parent) {
  Node node = get(parent);
  if (node.rank < child.rank) return node;
  trust_dates_ = false;
  recent_.clear();
  derived_.clear();
  throw FalseDate();
}

CommitId CommitGraph::write(std::span<const CommitId> parents, std::string_view message) {
  if (message.find('\0') != std::string_view::npos)
    throw Error(Exit::failure, "a commit message cannot hold NUL");
  Node node{kFirstRank, {parents.begin(), parents.end()}};
  for (const CommitId& parent : parents) node.rank = std::max(node.rank, get(parent).rank + 1);
  const CommitId id = objects_.write_commit(format_commit(parents, node.rank, message));
  remember(id, node);
  return id;
}

}  // namespace grite
