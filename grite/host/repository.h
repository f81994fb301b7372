#pragma once

#include <filesystem>
#include <optional>
#include <string>

#include "grite/os/environment.h"

namespace grite {

/// The user's repository, as seen from one of its worktrees. The paths are absolute.
struct Repository {
  /// Empty for a bare repository.
  std::filesystem::path work_tree;
  /// This worktree's own git directory.
  std::filesystem::path git_dir;
  /// The git directory that all worktrees share.
  std::filesystem::path common_dir;
  /// `GRITE_DIR`, else `grite` in the common directory. It need not exist yet.
  std::filesystem::path grite_dir;
  /// Tells the clone's worktrees apart: git's name for a linked one, empty for the main one.
  std::string worktree;
  /// The name of the worktree's folder, for people.
  std::string folder;

  /// Where git's commands run: the work tree, or a bare repository itself.
  const std::filesystem::path& root() const { return work_tree.empty() ? git_dir : work_tree; }
};

/// The repository that git would use in the absolute `dir`, found by reading files. Throws Error
/// (environment) if there is none, or if it is another user's and git does not trust it.
Repository discover(const std::filesystem::path& dir, const Environment& env);

/// The same, but nothing where there is no repository.
std::optional<Repository> find_repository(const std::filesystem::path& dir, const Environment& env);

}  // namespace grite
