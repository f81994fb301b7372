#pragma once

#include <cstdint>
#include <deque>
#include <optional>
#include <span>
#include <string>
#include <unordered_map>
#include <vector>

#include "grite/base/id.h"

namespace grite::harness {

/// Every commit of one simulation, once. A disk or remote only records which of them it has.
class CommitTable {
 public:
  /// Commits are numbered as they are made, so a parent's index is below its child's.
  using Index = std::uint32_t;

  struct Commit {
    CommitId id;
    std::vector<Index> parents;
    std::string message;
  };

  /// Equal parents and message give the same commit, as in git.
  Index intern(std::vector<Index> parents, std::string_view message);

  std::optional<Index> find(const CommitId& id) const;
  /// The reference stays valid as the table grows.
  const Commit& operator[](Index index) const { return commits_[index]; }
  std::size_t size() const { return commits_.size(); }

  /// As their namesakes in Store.
  bool reaches(Index from, Index to);
  std::vector<Index> independent(std::span<const Index> commits);
  /// What `tips` reach and `known` do not, parents first.
  std::vector<Index> since(std::span<const Index> tips, std::span<const Index> known);

 private:
  class Search;

  std::deque<Commit> commits_;
  std::unordered_map<CommitId, Index> by_id_;
  /// For each commit, its mark in the search that is under way. All zero between searches.
  std::vector<std::uint8_t> marks_;
};

}  // namespace grite::harness
