#pragma once

#include <filesystem>
#include <string>

#include "harness/cli/workplace.h"

namespace grite::harness {

/// A temporary repository that borrows the objects of another, and has none of its config, hooks, index or
/// ignored files. It is removed with this.
class Snapshot {
 public:
  /// Its index holds `tree`, and its worktree nothing yet.
  Snapshot(const Workplace& source, const std::string& tree);
  Snapshot(const Snapshot&) = delete;
  Snapshot& operator=(const Snapshot&) = delete;

  const Workplace& place() const { return place_; }
  /// The worktree's root, with no symbolic link in it.
  const std::filesystem::path& dir() const { return place_.dir(); }

 private:
  struct Folder {
    explicit Folder(const Environment& env);
    Folder(const Folder&) = delete;
    Folder& operator=(const Folder&) = delete;
    ~Folder();
    std::filesystem::path path;
  };

  Folder folder_;
  Workplace place_;
};

/// An index of its own for the repository of `place`, with no cached stats and no flags. It is removed with
/// this.
class SpareIndex {
 public:
  SpareIndex(const Workplace& place, const std::string& tree);
  SpareIndex(const SpareIndex&) = delete;
  SpareIndex& operator=(const SpareIndex&) = delete;
  ~SpareIndex();

  /// As Workplace::git, at the worktree's root.
  std::string git(Words arguments, std::string input = {}) const;

 private:
  std::filesystem::path file_;
  Workplace place_;
};

}  // namespace grite::harness
