#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "harness/cli/workplace.h"
#include "harness/judge/conventions.h"

namespace grite::harness {

/// The lines that a commit takes out of a file, and those that it puts in.
struct ChangedLines {
  std::string before;
  std::string after;
};

/// An agent's own checkout. It expects nothing of the state that an editor leaves it in.
class Worktree {
 public:
  /// `place` is at its root.
  explicit Worktree(const Workplace& place);

  /// For git: bound to this checkout whatever becomes of its `.git`, with no hooks, and with an identity.
  const Workplace& git() const { return git_; }
  /// A folder that belongs to it, and holds none of its files.
  const std::filesystem::path& git_dir() const { return git_dir_; }

  /// Afterwards HEAD is detached at `base`, and there is no file but those of `base`, ignored or not.
  void reset(const std::string& base) const;

  /// The files of the base, other than the task's, that differ on disk. New files do not count.
  std::vector<std::string> other_changes(const Original& original) const;
  /// Nothing unless it is a regular file of at most 16 MiB.
  std::optional<std::string> read(const std::string& path) const;
  /// Nothing unless all of the original's files are such.
  std::optional<Texts> read_all(const Original& original) const;
  /// As a checkout of `commit` would have them.
  std::optional<Texts> read_all(const Original& original, const std::string& commit) const;

  /// Resets, writes `texts` to their files, and commits. Returns the commit, which is HEAD.
  std::string commit(const Original& original, const Texts& texts, const std::string& message) const;
  ChangedLines changed_lines(const Original& original, const std::string& commit) const;

 private:
  std::filesystem::path git_dir_;
  /// What `.git` holds, in a linked worktree.
  std::optional<std::string> link_;
  Workplace git_;
};

}  // namespace grite::harness
