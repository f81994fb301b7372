#pragma once

#include <cstdint>
#include <exception>
#include <optional>
#include <span>
#include <unordered_map>
#include <vector>

#include "grite/log/object_database.h"

namespace grite {

/// The commits' parents and ranks. A commit's rank is above those of all its ancestors, which is what lets a
/// search stop early.
///
/// grite writes the rank as the commit's date, so for its own commits one read gives it. The rank of any
/// other commit is worked out from its parents, whatever its date. One thread at a time. Failures throw
/// Error.
class CommitGraph {
 public:
  struct Node {
    std::int64_t rank = 0;
    std::vector<CommitId> parents;
  };

  /// A commit that bears grite's name turned out to be dated no later than a parent. From now on no date is
  /// taken on trust, and the search that was under way must start again.
  class FalseDate : public std::exception {};

  explicit CommitGraph(ObjectDatabase& objects) : objects_(objects) {}

  /// Nothing if the object is missing or of another type.
  std::optional<Node> find(const CommitId& id);
  /// For a commit that must be there.
  Node get(const CommitId& id);
  /// For a parent of `child`. Throws FalseDate.
  Node parent_of(const Node& child, const CommitId& parent);

  /// Durable on return.
  CommitId write(std::span<const CommitId> parents, std::string_view message);

 private:
  struct Stored {
    Node node;
    /// Otherwise the node's rank is only a lower bound.
    bool ranked = false;
  };

  std::optional<Stored> load(const CommitId& id);
  Node rank_from_parents(const CommitId& id, Node node);
  void remember(const CommitId& id, const Node& node);

  ObjectDatabase& objects_;
  bool trust_dates_ = true;
  /// Bounded.
  std::unordered_map<CommitId, Node> recent_;
  /// The ranks that had to be worked out.
  std::unordered_map<CommitId, std::int64_t> derived_;
};

}  // namespace grite
