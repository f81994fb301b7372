#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "grite/base/error.h"
#include "grite/remote/git_connection.h"

namespace grite {

struct GitRequest {
  /// Of a git command that talks to `kConnectionRemote`.
  std::vector<std::string> args;
  Side side = Side::fetch;
  /// For the whole command. Silence is always bounded, by `grite.timeout`.
  std::optional<Duration> timeout;
  /// The repository to run in, if not the store.
  std::filesystem::path git_dir;
};

struct GitAnswer : ProcessResult {
  /// Set if the remote kept turning the request away for its load, or wants a longer wait than
  /// `grite.timeout`. Asking again now is no use.
  std::optional<Error> busy;
};

/// The one way to the remote, which `settings` must have. What it says of a failure holds no credential.
/// When the remote is busy, it waits as long as that asks and tries again, a few times. The wait binds every
/// process of the clone: until it is over, no request leaves for that URL.
GitAnswer ask_remote(const Repository& repository, const Settings& settings, const Environment& env,
                     const GitRequest& request);

}  // namespace grite
