#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "grite/base/time.h"
#include "grite/host/config.h"
#include "grite/host/repository.h"

namespace grite {

/// The remote that holds the log.
struct RemoteChoice {
  /// Its name in git config. Empty when `grite.remote` is a URL.
  std::string name;
  /// As written: before `insteadOf`, perhaps relative, perhaps with a credential.
  std::string url;
  /// False for a URL from `.griteconfig`, which anyone with a commit may have written.
  bool trusted = true;
};

enum class CheckSource : std::uint8_t { git_config, default_branch, work_tree };

/// `git-config`, `default-branch` or `work-tree`.
std::string_view to_string(CheckSource source);

struct CheckCommand {
  std::string command;
  CheckSource source = CheckSource::git_config;
  Duration timeout{};
};

/// A worktree's settings: git config over `.griteconfig`. Cheap to copy; any thread may read.
class Settings {
 public:
  /// Throws Error (bad input) for a file that git cannot parse or a value that makes no sense.
  static Settings load(const Repository& repository, const Environment& env);

  /// Whether `load` would give the same again. It starts no process.
  bool still_current(const Environment& env) const;

  /// The last value of a key such as `grite.refPrefix`. Only keys `grite.*` are taken from `.griteconfig`.
  std::optional<std::string> get(std::string_view key) const;
  /// All of git config, in git's order.
  const std::vector<ConfigEntry>& git_config() const;

  /// `grite.remote`, else `origin`, else the only remote; with no remote at all, the repository itself if it
  /// hosts a log. Nothing if there is none, or it is turned off.
  const std::optional<RemoteChoice>& remote() const;
  /// `grite.remote` is `none`.
  bool standalone() const;
  /// `grite.refPrefix`, without a slash at the end.
  const std::string& ref_prefix() const;
  /// `grite.timeout`: how long the remote may be silent.
  Duration timeout() const;
  /// `grite.ttl`, if it is set.
  std::optional<Duration> ttl() const;
  /// `GRITE_SYNC`, else `grite.sync`, is `always`.
  bool sync_always() const;

  /// `check.NAME.command` from git config, else from `.griteconfig` as committed on the default branch, else
  /// from the work tree's. Its limit is `check.NAME.timeout` from the same place, else `grite.checkTimeout`,
  /// which the work tree sets only for its own checks. It asks git each time.
  std::optional<CheckCommand> check(std::string_view name, const Environment& env) const;

 private:
  struct Values;
  std::shared_ptr<const Values> values_;
};

}  // namespace grite
