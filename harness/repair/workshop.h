#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grite/commands/context.h"
#include "grite/os/file_lock.h"
#include "harness/cli/workplace.h"
#include "harness/repair/private_log.h"

namespace grite::harness {

/// The temporary folder of a run, and the worktrees and clones in it. One clone has one run of a `name` at a
/// time; the next clears away what a killed one left, and keeps its events. Failures throw Error.
class Workshop {
 public:
  /// `repository` is the root of the user's. Throws Error (conflict) if such a run is under way.
  Workshop(Context& context, Workplace repository, const std::string& name);
  Workshop(const Workshop&) = delete;
  Workshop& operator=(const Workshop&) = delete;
  ~Workshop();

  const std::filesystem::path& folder() const { return folder_; }

  /// A detached worktree of the user's repository.
  Workplace worktree(const std::string& name, const std::string& commit) const;

  /// Gives the clones a private remote for the log, which starts as the user's.
  void use_private_log();
  /// A clone at `commit`, with the user's settings. Its `origin` is `remote`, a name or URL as the user's
  /// repository knows it, or without one that repository itself.
  Workplace clone(const std::string& name, const std::string& commit, const std::string& remote) const;

  /// Brings what the clones have published into the user's log. `all` first has them send what they have not.
  void gather(bool all) const;

 private:
  std::vector<std::filesystem::path> clones() const;
  PrivateLog private_log() const;
  void configure(const Workplace& clone, const std::string& remote) const;
  void clear_away() const;

  Context& context_;
  Workplace repository_;
  /// Names `folder_` for as long as that exists.
  std::filesystem::path record_;
  FileLock lock_;
  std::filesystem::path folder_;
  bool private_ = false;
};

}  // namespace grite::harness
