#pragma once

#include <optional>
#include <set>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"

namespace grite::harness {

/// Kernels with `source:` lines that share a real file or a local header, and any other kernel that shares
/// one with them. They get one task, so no two agents edit one file. Paths are from the repository's root.
struct Family {
  /// The first real file, which names the task. Empty for a kernel whose real file is not in the repository.
  std::string path;
  /// The further files that a fix may change, as many as a task can claim.
  std::vector<std::string> others;
  std::vector<std::string> kernels;
  /// All the files that their verdicts depend on.
  std::set<std::string> read;
};

/// Among the `.cu` files of the worktree at `root`, as its index lists them. No two share a file.
std::vector<Family> find_families(const Workplace& root);
/// The one that has this kernel or file.
std::optional<Family> family_with(const std::vector<Family>& families, const std::string& path);

}  // namespace grite::harness
