#pragma once

#include <deque>
#include <span>
#include <vector>

#include "grite/log/commit_graph.h"

// Searches that go down the graph by rank, and no further than they must. Store states the first two
// contracts.

namespace grite {

bool commit_reaches(CommitGraph& graph, const CommitId& from, const CommitId& to);

std::vector<CommitId> independent_commits(CommitGraph& graph, std::span<const CommitId> commits);

/// What `tip` reaches and none of `known` does, parents first. It keeps 20 bytes a commit.
std::deque<CommitId> commits_since(CommitGraph& graph, const CommitId& tip, std::span<const CommitId> known);

}  // namespace grite
